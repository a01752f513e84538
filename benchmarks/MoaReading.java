import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import moa.streams.ArffFileStream;

/** Times MOA's ARFF reader at its best: a warmed JVM, one thread's CPU time, the best repeat. */
public class MoaReading {
  public static void main(String[] files) {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    for (String file : files) {
      long best = Long.MAX_VALUE;
      long rows = 0;
      for (int repeat = 0; repeat < 4; repeat++) {
        long start = clock.getCurrentThreadCpuTime();
        ArffFileStream stream = new ArffFileStream(file, -1);
        for (rows = 0; stream.hasMoreInstances(); rows++) {
          stream.nextInstance();
        }
        best = Math.min(best, clock.getCurrentThreadCpuTime() - start);
      }
      System.out.println("result " + rows + " " + best);
    }
  }
}
