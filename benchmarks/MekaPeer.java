import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Locale;
import java.util.stream.IntStream;
import meka.classifiers.multilabel.CC;
import meka.core.MLUtils;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.UpdateableClassifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Times one of the MEKA learners that MOA runs, without MOA's wrapper around it: rows in memory, a
 * warmed JVM, and one thread's CPU time.
 *
 * <p>java -cp moa.jar MekaPeer.java FILE.arff LABELS LEARNER OPTIONS...
 *
 * <p>The labels are the file's first attributes. Prints "result", rows, seconds and micro-F1.
 */
public class MekaPeer {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static final double WARM_UP = 1.0; // seconds

    public static void main(String[] args) throws Exception {
        Instances rows = DataSource.read(args[0]);
        rows.setClassIndex(Integer.parseInt(args[1]));
        for (double left = WARM_UP; left > 0; ) {
            left -= run(args, rows, left)[0];
        }
        double[] run = run(args, rows, Double.POSITIVE_INFINITY);
        for (double spent = run[0]; spent < WARM_UP; ) { // the best repeat
            double[] next = run(args, rows, Double.POSITIVE_INFINITY);
            spent += next[0];
            run = next[0] < run[0] ? next : run;
        }
        System.out.printf(Locale.ROOT, "%nresult %d %.6f %.6f%n", rows.size(), run[0], run[1]);
    }

    static double[] run(String[] args, Instances rows, double budget) throws Exception {
        String[] options = java.util.Arrays.copyOfRange(args, 3, args.length);
        Classifier learner = AbstractClassifier.forName(args[2], options);
        if (learner instanceof CC) { // the labels' own order, as ours; MEKA would shuffle them
            ((CC) learner).prepareChain(IntStream.range(0, rows.classIndex()).toArray());
        }
        learner.buildClassifier(new Instances(rows, 0, 1)); // it cannot start from no row
        double hits = 0, named = 0, seconds = 0;
        long start = CLOCK.getCurrentThreadCpuTime();
        for (int i = 1; i < rows.size() && seconds < budget; i++) {
            Instance row = rows.get(i), hidden = (Instance) row.copy();
            MLUtils.clearLabels(hidden);
            double[] scores = learner.distributionForInstance(hidden);
            for (int j = 0; j < rows.classIndex(); j++) {
                double predicted = scores[j] > 0.5 ? 1 : 0;
                hits += predicted * row.value(j);
                named += predicted + row.value(j);
            }
            ((UpdateableClassifier) learner).updateClassifier(row);
            seconds = i % 50 == 0 ? (CLOCK.getCurrentThreadCpuTime() - start) / 1e9 : seconds;
        }
        return new double[] {(CLOCK.getCurrentThreadCpuTime() - start) / 1e9, 2 * hits / named};
    }
}
