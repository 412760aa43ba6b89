//! What a judgement is worth in a contest.

use assize_model::{Aggregation, Execution, Group, Judgement, Node, ScoreMode, Verdict};

use crate::{Judged, Scale};

/// What a problem without points is worth where points are counted.
const FULL_MARKS: f64 = 100.0;

impl Scale {
    /// That of a problem. Standings put more points first, so a problem in which fewer are better
    /// counts by its verdict alone.
    pub fn of(problem: &assize_model::Problem) -> Self {
        let rule = &problem.definition.root.rule;
        match problem.definition.scored && !rule.minimises {
            true => Self::Points(rule.max_score),
            false => Self::PassFail,
        }
    }

    /// The most points that a submission can get, if there is a most.
    pub fn most(self) -> Option<f64> {
        match self {
            Self::PassFail => Some(FULL_MARKS),
            Self::Points(most) => most,
        }
    }

    /// What a submission gets where points are counted. It is never worse than not submitting.
    pub fn points(self, judged: &Judged) -> f64 {
        match self {
            Self::PassFail if judged.verdict == Verdict::AC => FULL_MARKS,
            Self::PassFail => 0.0,
            Self::Points(_) => judged.score.max(0.0),
        }
    }

    /// Whether a submission solves the problem by itself.
    pub fn is_solved_by(self, judged: &Judged) -> bool {
        judged.verdict == Verdict::AC
            && (self.most().is_none() || self.is_full(self.points(judged)))
    }

    pub(crate) fn is_full(self, points: f64) -> bool {
        self.most().is_some_and(|most| points >= most || is_close(points, most))
    }
}

/// Validators print scores with six decimals.
fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * b.abs().max(1.0)
}

/// Each subtask's name and score, or nothing if the judgement's score is not such a sum.
///
/// Subtasks are the members of the outermost group in which several can score. Tests are subtasks
/// only beside groups, or where each has an output of its own handed in.
pub fn subtasks(problem: &assize_model::Problem, judgement: &Judgement) -> Vec<(String, f64)> {
    let root = &problem.definition.root;
    let mut group = root;
    while let [Node::Group(only)] = scoring_members(group)[..] {
        group = only;
    }
    let members = scoring_members(group);
    let is_sum = matches!(group.rule.aggregation, Aggregation::BuiltIn(modes) if modes.score == ScoreMode::Sum);
    let has_parts = problem.definition.execution == Execution::SubmitAnswer
        || members.iter().any(|member| matches!(member, Node::Group(_)));
    if Scale::of(problem) == Scale::PassFail || !is_sum || !has_parts {
        return Vec::new();
    }
    let tests = root.tests();
    let subtask = |member: &Node| match member {
        Node::Group(group) => {
            let result = judgement.groups.iter().find(|result| result.name == group.name);
            (group.name.clone(), result.map_or(0.0, |result| result.score))
        }
        Node::Test(test) => {
            let mut results = tests.iter().zip(&judgement.tests);
            let result = results.find(|(other, _)| other.name == test.name);
            (
                test.name.clone(),
                result.and_then(|(_, one)| one.as_ref()).map_or(0.0, |one| one.score),
            )
        }
    };
    let all: Vec<_> = members.into_iter().map(subtask).collect();
    // A rule further out, such as one that fails everything with the samples, may have overruled them.
    if is_close(all.iter().map(|(_, score)| score).sum(), judgement.score) {
        all
    } else {
        Vec::new()
    }
}

fn scoring_members(group: &Group) -> Vec<&Node> {
    let counts = |member: &&Node| !matches!(member, Node::Group(inner) if !inner.rule.counts);
    group.children.iter().filter(counts).filter(|member| member.max_score() != Some(0.0)).collect()
}
