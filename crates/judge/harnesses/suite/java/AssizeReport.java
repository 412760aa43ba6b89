import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.annotation.Annotation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Tells the judge of each test. `src/suite/runner.rs` describes the messages. */
final class AssizeReport {
    private static final int LONGEST = 4096;
    private static final List<String> VISIBILITIES = List.of("visible", "after_due_date", "after_published");

    private final PrintStream judge =
            new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            super.write(bytes, start, Math.max(0, Math.min(length, LONGEST - count)));
        }
    };

    /** The ids of the tests to run. With none, all are run. */
    final List<String> chosen;
    final List<Class<?>> classes = new ArrayList<>();

    AssizeReport(String[] names) throws IOException {
        Path plan = Path.of("assize-plan");
        chosen = Files.readAllLines(plan);
        Files.delete(plan);
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        for (String name : names) {
            try {
                classes.add(Class.forName(name, false, AssizeReport.class.getClassLoader()));
            } catch (ClassNotFoundException noClassOfThatName) {
                continue;
            }
        }
    }

    void begin(String id, String name, String title, Iterable<Annotation> annotations) {
        StringBuilder facts = new StringBuilder();
        for (Annotation annotation : annotations) {
            if (annotation.annotationType().getSimpleName().equals("GradedTest")) {
                title = element(annotation, "name", title);
                String visibility = element(annotation, "visibility", "visible").toLowerCase();
                facts.append(",\"is_weighed\":true,\"points\":")
                        .append(element(annotation, "max_score", element(annotation, "points", "1")));
                facts.append(",\"number\":").append(quoted(element(annotation, "number", null)));
                facts.append(",\"visibility\":")
                        .append(quoted(VISIBILITIES.contains(visibility) ? visibility : "hidden"));
            }
        }
        printed.reset();
        judge.println("{\"begin\":{\"id\":" + quoted(id) + ",\"name\":" + quoted(name)
                + ",\"title\":" + quoted(title) + facts + "}}");
    }

    void end(Throwable failure, boolean wasSkipped) {
        if (failure instanceof OutOfMemoryError) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        String status = wasSkipped                  ? "skipped"
                : failure == null                   ? "passed"
                : failure instanceof AssertionError ? "failed"
                                                    : "error";
        String output = quoted(printed.toString(StandardCharsets.UTF_8));
        judge.println("{\"end\":{\"status\":\"" + status + "\",\"message\":" + quoted(words(failure))
                + ",\"printed\":" + output + "}}");
    }

    /** No test whose id starts with `id` can be run. */
    void broken(String id, Throwable failure) {
        judge.println("{\"broken\":{\"id\":" + quoted(id) + ",\"message\":" + quoted(words(failure)) + "}}");
    }

    /** Threads that the submission has left are not waited for. */
    void done() {
        judge.println("{\"done\":null}");
        Runtime.getRuntime().halt(0);
    }

    private static String words(Throwable failure) {
        if (failure == null) {
            return "";
        }
        boolean isCheck = failure instanceof AssertionError && failure.getMessage() != null;
        return isCheck ? failure.getMessage() : failure.toString();
    }

    private static String element(Annotation annotation, String name, String otherwise) {
        try {
            String value = String.valueOf(annotation.annotationType().getMethod(name).invoke(annotation));
            return value.isEmpty() ? otherwise : value;
        } catch (ReflectiveOperationException missing) {
            return otherwise;
        }
    }

    private static String quoted(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder json = new StringBuilder("\"");
        text.codePoints().limit(LONGEST).forEach(code -> {
            if (code < ' ' || code == '"' || code == '\\') {
                json.append(String.format("\\u%04x", code));
            } else {
                json.appendCodePoint(code);
            }
        });
        return json.append('"').toString();
    }
}
