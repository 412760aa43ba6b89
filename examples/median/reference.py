def median(numbers: list[int]) -> float:
    if not numbers:
        raise ValueError("no numbers")
    ordered = sorted(numbers)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
