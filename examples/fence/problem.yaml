problem_format_version: 2025-09
name: Fence
uuid: 0a17af61-3ce7-4b99-9f9a-d313a742bab0
