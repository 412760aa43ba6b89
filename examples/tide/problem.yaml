problem_format_version: 2025-09
name: High Tide
uuid: 6513270e-269e-4d37-b2a7-4de452e6b438
limits:
  time_limit: 1
  memory: 256
