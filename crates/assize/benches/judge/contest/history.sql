-- Copies the one judged submission, spread over four hours, all teams, and all problems but the last.
-- Two in five are accepted.
WITH RECURSIVE n(i) AS (SELECT CAST(2 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < $SUBMISSIONS)
INSERT INTO submissions (account_id, problem_id, language, digest, contest_id, team_id, is_ignored, created_at)
SELECT m.account_id, l.problem_id, s.language, '', s.contest_id, m.team_id, 0,
    s.created_at - ($SUBMISSIONS - i) * 14000000 / $SUBMISSIONS
FROM n
CROSS JOIN (SELECT * FROM submissions WHERE id = 1) s
JOIN members m ON m.team_id = 1 + i * i % 1000003 % 2000
JOIN placements l ON l.ordinal = i * i % 999983 % 11
ORDER BY i;

INSERT INTO sources SELECT s.id, upload FROM submissions s, sources WHERE submission_id = 1 AND s.id > 1;

INSERT INTO judgements (submission_id, version_id, worker, verdict, score, is_whole, subtasks, is_ruling, created_at, details)
SELECT s.id, p.version_id, '', CASE WHEN s.id % 5 < 2 THEN 'AC' ELSE 'WA' END, 0, 0, j.subtasks, 0, s.created_at, j.details
FROM submissions s JOIN problems p ON p.id = s.problem_id, judgements j WHERE j.id = 1 AND s.id > 1;

UPDATE submissions SET judgement_id = (SELECT id FROM judgements WHERE submission_id = submissions.id);
