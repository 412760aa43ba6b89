// Shortest paths from the first town, as a contestant would write it.
import java.io.*;
import java.util.*;

public class Routes {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        StringTokenizer words = new StringTokenizer(in.readLine());
        int n = Integer.parseInt(words.nextToken()), m = Integer.parseInt(words.nextToken());
        List<List<long[]>> roads = new ArrayList<>();
        for (int i = 0; i < n; i++) roads.add(new ArrayList<>());
        for (int i = 0; i < m; i++) {
            words = new StringTokenizer(in.readLine());
            int a = Integer.parseInt(words.nextToken()), b = Integer.parseInt(words.nextToken());
            long length = Long.parseLong(words.nextToken());
            roads.get(a).add(new long[] {b, length});
            roads.get(b).add(new long[] {a, length});
        }
        long[] best = new long[n];
        Arrays.fill(best, Long.MAX_VALUE);
        PriorityQueue<long[]> open = new PriorityQueue<>((x, y) -> Long.compare(x[1], y[1]));
        open.add(new long[] {0, best[0] = 0});
        while (!open.isEmpty()) {
            long[] at = open.poll();
            if (at[1] > best[(int) at[0]]) continue;
            for (long[] road : roads.get((int) at[0])) {
                int next = (int) road[0];
                if (at[1] + road[1] < best[next]) open.add(new long[] {next, best[next] = at[1] + road[1]});
            }
        }
        Arrays.sort(best);
        PrintWriter out = new PrintWriter(System.out);
        for (long distance : best) out.println(distance);
        out.flush();
    }
}
