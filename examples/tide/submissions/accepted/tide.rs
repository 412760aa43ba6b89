fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let (mut lowest, mut best) = (i64::MAX, 0);
    for word in input.split_whitespace().skip(1) {
        let height: i64 = word.parse().unwrap();
        lowest = lowest.min(height);
        best = best.max(height - lowest);
    }
    println!("{best}");
}
