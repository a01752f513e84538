import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Locale;
import java.util.Random;
import moa.classifiers.core.driftdetection.ChangeDetector;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.ExampleStream;

/**
 * Times one of MOA's streams or detectors at its best: a warmed JVM that has seen nothing else, one
 * thread's CPU time (so garbage collection is free), and the best of many short spells.
 *
 * <p>java -cp moa.jar MoaSources.java stream|detector SPEC
 *
 * <p>Prints "result" and the rows per second.
 */
public class MoaSources {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static final double SECONDS = 1.0;
    static final int ROWS = 100_000;
    static final int ERRORS = 1_000_000; // too many for the branch predictor to learn by heart
    static Object latest; // so that the compiler cannot leave a row unmade
    static int alarms;

    public static void main(String[] args) throws Exception {
        Runnable spell = args[0].equals("stream") ? stream(args[1]) : detector(args[1]);
        double best = Double.MAX_VALUE;
        for (double spent = 0; spent < SECONDS; ) {
            long start = CLOCK.getCurrentThreadCpuTime();
            spell.run();
            double seconds = (CLOCK.getCurrentThreadCpuTime() - start) / 1e9;
            spent += seconds;
            best = Math.min(best, seconds);
        }
        int rows = args[0].equals("stream") ? ROWS : ERRORS;
        System.out.printf(Locale.ROOT, "%nresult %.0f%n", rows / best);
    }

    static <T> T make(String spec, Class<T> kind) throws Exception {
        Object made = ClassOption.cliStringToObject(spec, kind, null);
        ((OptionHandler) made).prepareForUse();
        return kind.cast(made);
    }

    static Runnable stream(String spec) throws Exception {
        ExampleStream<?> stream = make(spec, ExampleStream.class);
        return () -> {
            for (int i = 0; i < ROWS; i++) {
                latest = stream.nextInstance();
            }
        };
    }

    static Runnable detector(String spec) throws Exception {
        ChangeDetector detector = make(spec, ChangeDetector.class);
        double[] errors = new Random(1).doubles(ERRORS).map(u -> u < 0.2 ? 1 : 0).toArray();
        return () -> {
            for (double error : errors) {
                detector.input(error);
                alarms += detector.getChange() ? 1 : 0;
            }
        };
    }
}
