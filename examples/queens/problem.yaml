problem_format_version: 2025-09
name: Queens
uuid: 2c084c11-a3b9-44e8-960c-0fe58504d195
type: [scoring, submit-answer]
