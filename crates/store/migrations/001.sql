-- For both databases. `SERIAL KEY` and `BLOB` are replaced by each one's own words.
-- Times are milliseconds since 1970, truths are 0 or 1, and what is in a BLOB is CBOR.

-- One that `is_issued` came from a roster, and the jury may give it a new password while it is in no course.
CREATE TABLE accounts (
    id SERIAL KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    is_issued BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- One with no account is a worker's. Only such a one may be untrusted, and only an untrusted one suspended.
CREATE TABLE tokens (
    id SERIAL KEY,
    account_id BIGINT REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    quota BIGINT,
    is_trusted BIGINT NOT NULL,
    suspension TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX tokens_of_account ON tokens (account_id);

-- Token 0 is that of a server's own worker. `met` and `speed` repeat what `capabilities` says, for queries.
CREATE TABLE workers (
    id SERIAL KEY,
    token_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    capabilities BLOB NOT NULL,
    met TEXT NOT NULL,
    speed BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    has_left BIGINT NOT NULL,
    UNIQUE (token_id, name)
);

CREATE TABLE courses (
    id SERIAL KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    join_code TEXT UNIQUE
);

-- One that `is_managed` came with its account, or at its owner's wish.
CREATE TABLE enrolments (
    course_id BIGINT NOT NULL REFERENCES courses ON DELETE CASCADE,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role TEXT NOT NULL,
    identity BLOB NOT NULL,
    is_managed BIGINT NOT NULL,
    PRIMARY KEY (course_id, account_id)
);
CREATE INDEX enrolments_of_account ON enrolments (account_id);

-- Its limits are those that the jury has set in place of its package's. A course's is known only there.
CREATE TABLE problems (
    id SERIAL KEY,
    slug TEXT NOT NULL UNIQUE,
    course_id BIGINT REFERENCES courses ON DELETE CASCADE,
    is_open BIGINT NOT NULL,
    shows_verdict BIGINT NOT NULL,
    allows_untrusted BIGINT NOT NULL DEFAULT 0,
    last_number BIGINT NOT NULL,
    time_limit_us BIGINT,
    memory_limit BIGINT,
    version_id BIGINT
);

-- One is ready once it has `prepared`, and has failed once it has `fault`. `secrecy` is its tests' latest visibility.
CREATE TABLE versions (
    id SERIAL KEY,
    problem_id BIGINT NOT NULL REFERENCES problems ON DELETE CASCADE,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    package TEXT NOT NULL,
    statement TEXT NOT NULL,
    prepared TEXT,
    time_limit_us BIGINT,
    memory_limit BIGINT,
    full_score DOUBLE PRECISION,
    secrecy BLOB,
    fault TEXT,
    warnings BLOB,
    verification BLOB,
    created_at BIGINT NOT NULL,
    UNIQUE (problem_id, number)
);

-- What a worker must have for a version's jobs. Some of it is only for preparing and verifying.
CREATE TABLE needs (
    version_id BIGINT NOT NULL REFERENCES versions ON DELETE CASCADE,
    need TEXT NOT NULL,
    is_for_judging BIGINT NOT NULL,
    PRIMARY KEY (version_id, need)
);

-- `ends_at` and `is_final` repeat what `settings` says, for queries.
CREATE TABLE contests (
    id SERIAL KEY,
    slug TEXT NOT NULL UNIQUE,
    settings BLOB NOT NULL,
    ends_at BIGINT,
    is_final BIGINT NOT NULL
);

-- With a `kept_version_id`, the contest no longer follows its problem's versions.
CREATE TABLE placements (
    contest_id BIGINT NOT NULL REFERENCES contests ON DELETE CASCADE,
    problem_id BIGINT NOT NULL REFERENCES problems,
    ordinal BIGINT NOT NULL,
    label TEXT NOT NULL,
    rgb TEXT,
    color TEXT,
    kept_version_id BIGINT REFERENCES versions,
    PRIMARY KEY (contest_id, problem_id)
);
CREATE INDEX placements_of_problem ON placements (problem_id);

CREATE TABLE teams (
    id SERIAL KEY,
    contest_id BIGINT NOT NULL REFERENCES contests ON DELETE CASCADE,
    slug TEXT NOT NULL,
    details BLOB NOT NULL,
    UNIQUE (contest_id, slug)
);

CREATE TABLE members (
    contest_id BIGINT NOT NULL REFERENCES contests ON DELETE CASCADE,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    team_id BIGINT NOT NULL REFERENCES teams ON DELETE CASCADE,
    PRIMARY KEY (contest_id, account_id)
);
CREATE INDEX members_of_team ON members (team_id);
CREATE INDEX members_of_account ON members (account_id);

CREATE TABLE clarifications (
    id SERIAL KEY,
    contest_id BIGINT NOT NULL REFERENCES contests ON DELETE CASCADE,
    from_team BIGINT REFERENCES teams ON DELETE CASCADE,
    to_team BIGINT REFERENCES teams ON DELETE CASCADE,
    reply_to BIGINT,
    problem_id BIGINT REFERENCES problems ON DELETE CASCADE,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX clarifications_of_contest ON clarifications (contest_id, id);

-- Those that have been delivered.
CREATE TABLE balloons (
    team_id BIGINT NOT NULL REFERENCES teams ON DELETE CASCADE,
    problem_id BIGINT NOT NULL REFERENCES problems ON DELETE CASCADE,
    PRIMARY KEY (team_id, problem_id)
);

CREATE TABLE assignments (
    id SERIAL KEY,
    course_id BIGINT NOT NULL REFERENCES courses ON DELETE CASCADE,
    slug TEXT NOT NULL,
    problem_id BIGINT NOT NULL UNIQUE REFERENCES problems,
    rules BLOB NOT NULL,
    is_published BIGINT NOT NULL,
    UNIQUE (course_id, slug)
);

-- Partners have the same `team`.
CREATE TABLE dossiers (
    assignment_id BIGINT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    extension BLOB,
    mark BLOB,
    team BIGINT,
    PRIMARY KEY (assignment_id, account_id)
);

CREATE TABLE invitations (
    assignment_id BIGINT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    from_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    to_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    PRIMARY KEY (assignment_id, from_id, to_id)
);

-- Each is a contest's or an assignment's. `state` is `open`, `applied` or `cancelled`.
CREATE TABLE rejudgings (
    id SERIAL KEY,
    contest_id BIGINT REFERENCES contests ON DELETE CASCADE,
    assignment_id BIGINT REFERENCES assignments ON DELETE CASCADE,
    reason TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- While one has a `rejudging_id`, its next judgement is held back for the jury's decision.
CREATE TABLE submissions (
    id SERIAL KEY,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    problem_id BIGINT NOT NULL REFERENCES problems,
    language TEXT,
    client_key TEXT,
    digest TEXT NOT NULL,
    judgement_id BIGINT,
    contest_id BIGINT REFERENCES contests ON DELETE CASCADE,
    team_id BIGINT REFERENCES teams,
    assignment_id BIGINT REFERENCES assignments,
    is_ignored BIGINT NOT NULL,
    rejudging_id BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX submissions_of_contest ON submissions (contest_id, id) WHERE contest_id IS NOT NULL;
CREATE INDEX submissions_of_assignment ON submissions (assignment_id) WHERE assignment_id IS NOT NULL;
CREATE INDEX submissions_of_team ON submissions (team_id) WHERE team_id IS NOT NULL;
CREATE UNIQUE INDEX submissions_by_key ON submissions (account_id, client_key) WHERE client_key IS NOT NULL;
CREATE INDEX submissions_of_account ON submissions (account_id, id);
CREATE INDEX submissions_of_problem ON submissions (problem_id, id);
CREATE INDEX submissions_of_both ON submissions (account_id, problem_id, id);

-- Whom a submission to an assignment counts for: its sender, and their partners at that moment.
CREATE TABLE authors (
    assignment_id BIGINT NOT NULL,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    PRIMARY KEY (assignment_id, account_id, submission_id)
);
CREATE INDEX authors_of_submission ON authors (submission_id);

CREATE TABLE sources (
    submission_id BIGINT PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    upload BLOB NOT NULL
);

-- `open_verdict` and `is_whole` are what its visible tests alone give away. A ruling has the jury's
-- verdict and score, its author in the place of a worker, and the `details` of the judgement before.
-- `donor_id` is its worker's token, if that is untrusted.
CREATE TABLE judgements (
    id SERIAL KEY,
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    version_id BIGINT NOT NULL REFERENCES versions,
    worker TEXT NOT NULL,
    verdict TEXT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    open_verdict TEXT,
    is_whole BIGINT NOT NULL,
    subtasks BLOB NOT NULL,
    is_ruling BIGINT NOT NULL,
    donor_id BIGINT,
    is_discredited BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    details BLOB NOT NULL
);
CREATE INDEX judgements_of_submission ON judgements (submission_id);
CREATE INDEX judgements_of_version ON judgements (version_id);
CREATE INDEX judgements_of_donor ON judgements (donor_id, created_at) WHERE donor_id IS NOT NULL;
CREATE INDEX judgements_discredited ON judgements (id) WHERE is_discredited = 1;

CREATE TABLE rejudged (
    rejudging_id BIGINT NOT NULL REFERENCES rejudgings ON DELETE CASCADE,
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    old_judgement_id BIGINT NOT NULL,
    new_judgement_id BIGINT,
    PRIMARY KEY (rejudging_id, submission_id)
);
CREATE INDEX rejudged_of_submission ON rejudged (submission_id);

-- `judge0` is what that API has to tell again of the request.
CREATE TABLE runs (
    id SERIAL KEY,
    token TEXT NOT NULL UNIQUE,
    account_id BIGINT REFERENCES accounts ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    finished_at BIGINT,
    judge0 BLOB,
    request BLOB,
    report BLOB
);
CREATE INDEX runs_of_account ON runs (account_id);
CREATE INDEX runs_by_age ON runs (finished_at);

-- A job is here only until it has its result. Those with a lease are running.
-- An untrusted worker gets one try at most: `donor_id` is then its token, and `opinion` its result while that is checked.
CREATE TABLE jobs (
    id SERIAL KEY,
    kind TEXT NOT NULL,
    submission_id BIGINT UNIQUE REFERENCES submissions ON DELETE CASCADE,
    run_id BIGINT UNIQUE REFERENCES runs ON DELETE CASCADE,
    version_id BIGINT REFERENCES versions ON DELETE CASCADE,
    language TEXT,
    owner BIGINT NOT NULL,
    priority BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    lease TEXT,
    worker_id BIGINT,
    donor_id BIGINT,
    needs_trust BIGINT NOT NULL DEFAULT 0,
    is_repeat BIGINT NOT NULL DEFAULT 0,
    opinion BLOB,
    leased_at BIGINT,
    expires_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX jobs_in_order ON jobs (priority, turn, id) WHERE lease IS NULL;
CREATE INDEX jobs_of_owner ON jobs (owner, priority, turn) WHERE lease IS NULL;
CREATE UNIQUE INDEX jobs_by_lease ON jobs (lease) WHERE lease IS NOT NULL;

-- It has names in the place of references, and so outlasts what it speaks of.
CREATE TABLE audit (
    id SERIAL KEY,
    contest_id BIGINT,
    course_id BIGINT,
    account TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX audit_of_contest ON audit (contest_id, id);
CREATE INDEX audit_of_course ON audit (course_id, id);

-- What administrators switch on and off while a server runs.
CREATE TABLE switches (name TEXT PRIMARY KEY, is_on BIGINT NOT NULL);

CREATE TABLE changes (
    number BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    subject BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);
INSERT INTO counters VALUES ('changes', 0);

-- One random number, which tells this database from any other. A backup leaves it out.
CREATE TABLE identity (value BIGINT NOT NULL);
