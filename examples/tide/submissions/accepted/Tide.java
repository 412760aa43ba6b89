import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Tide {
    public static void main(String[] args) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in));
        in.readLine();
        long lowest = 1L << 40, best = 0;
        for (String word : in.readLine().split(" ")) {
            long height = Long.parseLong(word);
            lowest = Math.min(lowest, height);
            best = Math.max(best, height - lowest);
        }
        System.out.println(best);
    }
}
