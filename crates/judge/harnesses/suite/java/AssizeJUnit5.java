import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.List;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the JUnit 5 tests of the classes that its arguments name. */
final class AssizeJUnit5 implements TestExecutionListener {
    private final AssizeReport report;

    private AssizeJUnit5(AssizeReport report) {
        this.report = report;
    }

    public static void main(String[] names) throws IOException {
        AssizeReport report = new AssizeReport(names);
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        if (report.chosen.isEmpty()) {
            report.classes.forEach(kind -> request.selectors(DiscoverySelectors.selectClass(kind)));
        }
        report.chosen.forEach(id -> request.selectors(DiscoverySelectors.selectUniqueId(id)));
        LauncherFactory.create().execute(request.build(), new AssizeJUnit5(report));
        report.done();
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (!test.isTest()) {
            return;
        }
        String name = test.getLegacyReportingName().replace("()", "");
        List<Annotation> annotations = List.of();
        Object source = test.getSource().orElse(null);
        if (source instanceof MethodSource) {
            name = ((MethodSource) source).getClassName() + "::" + name;
            annotations = List.of(((MethodSource) source).getJavaMethod().getAnnotations());
        }
        boolean hasTitle = !test.getDisplayName().endsWith(")") && !test.getDisplayName().startsWith("[");
        report.begin(test.getUniqueId(), name, hasTitle ? test.getDisplayName() : null, annotations);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable failure = result.getThrowable().orElse(null);
        if (test.isTest()) {
            report.end(failure, result.getStatus() == TestExecutionResult.Status.ABORTED);
        } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            report.broken(test.getUniqueId(), failure);
        }
    }
}
