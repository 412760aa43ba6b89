//! How a class's grades are spread.

const BARS: usize = 10;

/// The figures of one assignment.
#[derive(Debug, Clone, PartialEq)]
pub struct Spread {
    /// How many grades there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their median.
    pub median: f64,
    /// Their standard deviation.
    pub deviation: f64,
    /// Where the histogram ends: at the most that can be had, or else at the highest grade.
    pub top: f64,
    /// How many lie in each tenth of that. The last has those at the top and beyond it too.
    pub bars: [usize; BARS],
}

impl Spread {
    /// There is none without a grade.
    pub fn of(mut grades: Vec<f64>, most: Option<f64>) -> Option<Self> {
        grades.sort_by(f64::total_cmp);
        let highest = *grades.last()?;
        let (count, top, mut bars) = (grades.len(), most.unwrap_or(highest), [0; BARS]);
        for grade in &grades {
            // A grade on an edge belongs to the bar above it, whatever division has made of it.
            bars[((grade / top * BARS as f64 + 1e-9) as usize).min(BARS - 1)] += 1;
        }
        let mean = grades.iter().sum::<f64>() / count as f64;
        let squares: f64 = grades.iter().map(|grade| (grade - mean).powi(2)).sum();
        let median = (grades[(count - 1) / 2] + grades[count / 2]) / 2.0;
        Some(Self { count, mean, median, deviation: (squares / count as f64).sqrt(), top, bars })
    }
}
