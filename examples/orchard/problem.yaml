problem_format_version: 2025-09
name: The Orchard
uuid: 6194a911-38ca-43fe-9344-5675050cb8c6
type: scoring
limits:
  time_limit: 1
constants:
  most_rings: 1000000000
