-- Copies each assignment's one judged submission five times for every student, with scores of 0 to 10.
-- They are spread over the last five days, so some are late.
WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < 5)
INSERT INTO submissions (account_id, problem_id, language, digest, assignment_id, is_ignored, created_at)
SELECT e.account_id, s.problem_id, s.language, '', s.assignment_id, 0, s.created_at - (5 - i) * 86400000 - e.account_id * s.id % 7 * 21600000
FROM submissions s, n, enrolments e WHERE e.role = 'student' ORDER BY s.id, i, e.account_id;

INSERT INTO authors SELECT assignment_id, account_id, id FROM submissions WHERE digest = '';
INSERT INTO sources SELECT s.id, upload FROM submissions s, sources WHERE submission_id = 1 AND s.digest = '';

INSERT INTO judgements (submission_id, version_id, worker, verdict, score, is_whole, subtasks, is_ruling, created_at, details)
SELECT s.id, p.version_id, '', 'WA', s.id * s.id % 1009 % 11, 0, j.subtasks, 0, s.created_at, j.details
FROM submissions s JOIN problems p ON p.id = s.problem_id, judgements j WHERE j.id = 1 AND s.digest = '';

UPDATE submissions SET judgement_id = (SELECT id FROM judgements WHERE submission_id = submissions.id);
