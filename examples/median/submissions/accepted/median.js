function median(numbers) {
    if (numbers.length === 0) throw new RangeError("no numbers");
    const ordered = [...numbers].sort((a, b) => a - b);
    return (ordered[(ordered.length - 1) >> 1] + ordered[ordered.length >> 1]) / 2;
}
