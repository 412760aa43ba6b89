import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the JUnit 4 tests of the classes that its arguments name. */
final class AssizeJUnit4 extends RunListener {
    private final AssizeReport report;
    private Throwable failure;
    private boolean isRunning;
    private boolean wasSkipped;

    private AssizeJUnit4(AssizeReport report) {
        this.report = report;
    }

    public static void main(String[] names) throws IOException {
        AssizeReport report = new AssizeReport(names);
        JUnitCore junit = new JUnitCore();
        junit.addListener(new AssizeJUnit4(report));
        Class<?>[] classes = report.classes.stream().filter(AssizeJUnit4::hasTests).toArray(Class<?>[] ::new);
        junit.run(Request.classes(classes).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return report.chosen.isEmpty() || report.chosen.contains(id(test))
                        || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the chosen tests";
            }
        }));
        report.done();
    }

    /** A suite's classes are run anyway, and would be run twice. */
    private static boolean hasTests(Class<?> kind) {
        RunWith runner = kind.getAnnotation(RunWith.class);
        if (runner != null) {
            return runner.value() != org.junit.runners.Suite.class;
        }
        boolean isMarked =
                Arrays.stream(kind.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class));
        return !Modifier.isAbstract(kind.getModifiers())
                && (isMarked || junit.framework.TestCase.class.isAssignableFrom(kind));
    }

    private static String id(Description test) {
        String method = test.getMethodName();
        return test.getClassName() + "::" + (method == null ? "" : method.replaceAll("[\r\n]", " "));
    }

    @Override
    public void testStarted(Description test) {
        failure = null;
        isRunning = true;
        wasSkipped = false;
        report.begin(id(test), id(test), null, test.getAnnotations());
    }

    @Override
    public void testFailure(Failure fault) {
        if (!isRunning) {
            report.broken(id(fault.getDescription()), fault.getException());
        } else if (failure == null) {
            failure = fault.getException();
        }
    }

    @Override
    public void testAssumptionFailure(Failure fault) {
        wasSkipped = true;
    }

    @Override
    public void testFinished(Description test) {
        isRunning = false;
        report.end(failure, wasSkipped);
    }
}
