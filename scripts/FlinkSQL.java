import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs files of Flink SQL on a local cluster. scripts/flink starts it. */
public class FlinkSQL {
    /** A text, a name, a comment or any other character. Only as the last does a semicolon end a statement. */
    private static final Pattern TOKEN = Pattern.compile("(?s)'[^']*'|`[^`]*`|--[^\n]*|/\\*(?!\\+).*?\\*/|.");
    private static final Pattern SET = Pattern.compile("(?is)SET\\s+'([^']*)'\\s*=\\s*'([^']*)'");

    public static void main(String[] files) throws Exception {
        TableEnvironment tables = TableEnvironment.create(localCluster());
        announceWhenReading();
        List<TableResult> jobs = new ArrayList<>();
        for (String file : files) {
            for (String statement : split(Files.readString(Path.of(file)))) {
                try {
                    run(tables, statement, jobs);
                } catch (RuntimeException e) {
                    fail(file + ": " + statement.lines().findFirst().orElse(""), e);
                }
            }
        }
        try {
            for (TableResult job : jobs) {
                job.await();
            }
        } catch (Exception e) {
            fail("the job failed", e);
        }
    }

    private static Configuration localCluster() {
        Configuration settings = new Configuration();
        for (String key : List.of("rest.bind-address", "rest.address", "jobmanager.bind-host",
                "jobmanager.rpc.address", "taskmanager.bind-host", "taskmanager.host")) {
            settings.setString(key, "127.0.0.1");
        }
        settings.setString("parallelism.default", "1");
        return settings;
    }

    private static void run(TableEnvironment tables, String statement, List<TableResult> jobs) {
        Matcher set = SET.matcher(statement);
        if (set.matches()) {
            tables.getConfig().set(set.group(1), set.group(2));
        } else if (statement.matches("(?is)(SELECT|WITH)\\b.*")) {
            tables.executeSql(statement).print();
        } else {
            jobs.add(tables.executeSql(statement));
        }
    }

    private static List<String> split(String text) {
        List<String> statements = new ArrayList<>();
        StringBuilder statement = new StringBuilder();
        Matcher token = TOKEN.matcher(text.replace("\uFEFF", "") + "\n;");
        while (token.find()) {
            String next = token.group();
            if (next.equals(";")) {
                statements.add(statement.toString().strip());
                statement.setLength(0);
            } else {
                statement.append(next.startsWith("--") || next.matches("(?s)/\\*.*") ? " " : next);
            }
        }
        statements.removeIf(String::isEmpty);
        return statements;
    }

    /** A job counts as running long before it reads, so this waits for the thread that fetches from Kafka. */
    private static void announceWhenReading() {
        Thread watcher = new Thread(() -> {
            try {
                while (Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("Source Data Fetcher"))) {
                    Thread.sleep(200);
                }
                System.out.println("ready");
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        watcher.setDaemon(true);
        watcher.start();
    }

    private static void fail(String what, Throwable failure) {
        System.err.println("flink: " + what);
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            System.err.println("  " + cause.getMessage());
        }
        System.exit(1);
    }
}
