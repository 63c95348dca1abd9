//! A comparison in words.

use super::Interval;
use super::compare::{Comparison, Plan};
use super::judge::ErrorPx;
use super::mesh_over_tess::{MeshOverTess, Point};
use super::results::Row;
use super::setup::Contender;
use super::stages::STAGES;
use crate::base::{figure, grouped, percent};
use crate::scene::Path;

/// The winner among the rows that count, if there is one, and the sentences. The first can stand alone, and
/// the answers come before all else.
pub fn conclude(comparison: &Comparison, plan: &Plan) -> (Option<Contender>, Vec<String>) {
    let (rows, noise_floor) = (&comparison.table.rows, comparison.table.noise_floor);
    let mut sentences = comparison.answers.sentences();
    if rows[0].round_ms.len() >= Interval::LEAST_SAMPLES {
        sentences.extend(comparison.mesh_over_tess.iter().flat_map(where_each_wins));
        for changed in rows.iter().filter(|row| row.path.folder.is_some()) {
            let built_in = rows.iter().find(|row| row.path == changed.path.path.into());
            sentences.extend(built_in.map(|built_in| effect_of_change(built_in, changed, noise_floor)));
        }
    }
    let (winner, ranking) = rank(rows, noise_floor, plan.as_set, plan.bound);
    sentences.extend(ranking);

    for row in rows {
        if !row.within_bound {
            sentences.push(failure(row, plan.as_set, plan.bound));
        }
        if let (true, Some(cpu), Some(sustained)) = (row.cpu_limited, row.cpu_ms, row.sustained_ms) {
            let [cpu, gpu, sustained] = [cpu, row.frame_ms, sustained].map(|ms| figure(ms.median));
            sentences.push(format!(
                "The CPU limits {}: it works {cpu} ms on a frame that the GPU draws in {gpu} ms, so frames come \
                 {sustained} ms apart.",
                row.path
            ));
        }
    }
    (winner, sentences)
}

/// Why a path is not within the bound.
fn failure(Row { path, verdict, .. }: &Row, as_set: bool, bound: f64) -> String {
    let ErrorPx { p999, max } = verdict.error_px;
    let holes = (verdict.holes > 0).then(|| {
        format!("it leaves {} {}", grouped(verdict.holes as u64), if verdict.holes == 1 { "hole" } else { "holes" })
    });
    let error =
        (verdict.tightest_bound() > bound).then(|| format!("its error is {p999:.2} px, and {max:.2} px at worst"));
    let verb = if as_set { "is not within" } else { "cannot reach" };
    format!("{path} {verb} the bound of {bound} px: {}.", Vec::from_iter(holes.into_iter().chain(error)).join(", and "))
}

fn where_each_wins(scans: &MeshOverTess) -> Vec<String> {
    let area = |point: &Point| {
        let area = point.pixels_per_triangle;
        format!("{area:.0$}", usize::from(area < 9.5) + usize::from(area < 0.95))
    };
    let size = |point: &Point| format!("{}x{}", point.size[0], point.size[1]);
    let mut sentences = Vec::new();
    if scans.by_triangle_size.len() > 1 {
        let wins = wins(&scans.by_triangle_size, area, |areas| format!("with triangles of {areas} pixels"));
        sentences.push(format!("By the size of the same triangles, {wins}"));
    }
    if scans.by_resolution.len() > 1 {
        let wins = wins(&scans.by_resolution, size, |sizes| format!("at {sizes}"));
        sentences.push(format!("By resolution, each at its own setting, {wins}"));
    }
    sentences
}

/// The end of a sentence, with a clause for each of the two that wins anywhere. `phrase` says where, from the points' names.
fn wins(points: &[Point], name: impl Fn(&Point) -> String, phrase: impl Fn(String) -> String) -> String {
    let places = |faster: Option<Path>| {
        let runs = points.chunk_by(|a, b| a.duel.faster == b.duel.faster).filter(|run| run[0].duel.faster == faster);
        let named = runs.map(|run| match run {
            [first, .., last] => format!("{} to {}", name(first), name(last)),
            _ => name(&run[0]),
        });
        phrase(Vec::from_iter(named).join(" and "))
    };
    let lead = |point: &&Point| point.duel.ratio.median.max(point.duel.ratio.median.recip());
    let mut clauses = Vec::new();
    for (winner, loser) in [(Path::Mesh, Path::Tess), (Path::Tess, Path::Mesh)] {
        let won = points.iter().filter(|point| point.duel.faster == Some(winner));
        if let Some(widest) = won.max_by(|a, b| lead(a).total_cmp(&lead(b))) {
            let (most, places, floor) = (lead(&widest), places(Some(winner)), percent(widest.duel.noise_floor));
            clauses
                .push(format!("{winner} is up to {most:.2} times as fast as {loser} {places} (noise floor {floor})"));
        }
    }
    if clauses.is_empty() {
        let floor = percent(Interval::of(points.iter().map(|point| point.duel.noise_floor)).median);
        return format!("neither tess nor mesh is clearly faster {} (noise floor about {floor}).", places(None));
    }
    let has_ties = points.iter().any(|point| point.duel.faster.is_none());
    clauses.join(", and ") + if has_ties { "; elsewhere neither is clearly faster." } else { "." }
}

/// Such as "1.10 times as long as tess (1.08 to 1.12; noise floor 1.5%)".
fn times_as_long(row: &Row, reference: &Row, noise_floor: f64) -> String {
    let [median, range] = Interval::of_ratios(&row.round_ms, &reference.round_ms).words();
    format!("{median} times as long as {} ({range}; noise floor {})", reference.path, percent(noise_floor))
}

fn effect_of_change(built_in: &Row, changed: &Row, noise_floor: f64) -> String {
    let verdict = if changed.beats(built_in, noise_floor) {
        "is faster"
    } else if built_in.beats(changed, noise_floor) {
        "is slower"
    } else {
        "shows no clear difference in the whole frame"
    };
    let mut text = format!("{} {verdict}: it takes {}.", changed.path, times_as_long(changed, built_in, noise_floor));
    for Difference { name, ms, other_ms, .. } in clear_differences(changed, built_in) {
        let more = if ms > 0.0 { "more" } else { "less" };
        text += &format!(" Its {} takes {} ms {more}", part_name(name), figure(ms.abs()));
        text += &if other_ms > 0.0 { format!(" ({:+.0}%).", 100.0 * ms / other_ms) } else { ".".into() };
    }
    text
}

fn rank(rows: &[Row], noise_floor: f64, as_set: bool, bound: f64) -> (Option<Contender>, Vec<String>) {
    let mut ranked = Vec::from_iter(rows.iter().filter(|row| as_set || row.within_bound));
    ranked.sort_by(|a, b| a.frame_ms.median.total_cmp(&b.frame_ms.median));
    let Some((first, others)) = ranked.split_first().filter(|(_, others)| !others.is_empty()) else {
        return (None, Vec::new());
    };
    if first.round_ms.len() < Interval::LEAST_SAMPLES {
        return (None, vec![format!("No winner: a 95% interval needs at least {} rounds.", Interval::LEAST_SAMPLES)]);
    }

    let (beaten, tied): (Vec<&Row>, Vec<&Row>) = others.iter().partition(|other| first.beats(other, noise_floor));
    let terms = if as_set { "As set".into() } else { format!("Within {bound} px") };
    let mut sentences = vec![if tied.is_empty() {
        format!("{terms}, {} wins.", first.path)
    } else {
        let names = Vec::from_iter(tied.iter().map(|row| row.path.to_string())).join(" or ");
        let floor = percent(noise_floor);
        format!(
            "{terms}, it is a tie: with a noise floor of {floor}, the rounds cannot tell {} from {names}.",
            first.path
        )
    }];
    // A path and its own changed form have had their sentence.
    for other in beaten.into_iter().filter(|other| other.path.path != first.path.path) {
        let reason = reason(first, other);
        sentences.push(format!("{} takes {}.{reason}", other.path, times_as_long(other, first, noise_floor)));
    }
    (tied.is_empty().then(|| first.path.clone()), sentences)
}

/// Where the slower path loses its time.
fn reason(fast: &Row, slow: &Row) -> String {
    let mut reason = String::new();
    if let Some((few, many)) = fast.triangles_generated.zip(slow.triangles_generated).filter(|&(few, _)| few > 0) {
        reason += &format!(" It generates {:.2} times the triangles.", many as f64 / few as f64);
    }
    if slow.path.path == Path::Classic {
        return reason + " It evaluates the heights and shades in its geometry pass.";
    }
    let differences = if fast.stages.is_empty() { Vec::new() } else { clear_differences(slow, fast) };
    if let Some(Difference { name, other_name, ms, .. }) = differences.iter().find(|part| part.ms > 0.0) {
        reason += &format!(" It loses most in its {}: an estimated {} ms", part_name(name), figure(*ms));
        reason += &match other_name {
            Some(other_name) if other_name == name => ".".into(),
            Some(other_name) => format!(" against the {} of {}.", part_name(other_name), fast.path),
            None => format!(", which {} has no need of.", fast.path),
        };
    }
    reason
}

fn part_name(name: &str) -> String {
    let is_stage = STAGES.iter().any(|names| names.contains(&name));
    format!("{} {}", name.replace('_', " "), if is_stage { "stage" } else { "pass" })
}

/// Between a stage or pass, and the one that does its job in another row.
struct Difference {
    name: &'static str,
    other_name: Option<&'static str>,
    /// How much longer it takes than the other, and how long that one takes: medians over the samples.
    ms: f64,
    other_ms: f64,
}

/// The largest first. The samples are paired one by one, since a stage is too small to show in a round's mean. With so
/// many parts, one would often stand out by chance at 95%, so the test is stricter.
fn clear_differences(row: &Row, other: &Row) -> Vec<Difference> {
    const CONFIDENCE: f64 = 0.999;
    const LEAST_SHARE_OF_PART: f64 = 0.04;
    const LEAST_SHARE_OF_FRAME: f64 = 0.005;
    let same_job = |one: &str, other: &str| {
        one == other || STAGES.iter().any(|names| names.contains(&one) && names.contains(&other))
    };
    let mut differences = Vec::new();
    for (name, own) in &row.parts {
        let counterpart = other.parts.iter().find(|(other_name, _)| same_job(name, other_name));
        let theirs = counterpart.map_or_else(|| vec![0.0; own.len()], |(_, samples)| samples.clone());
        let change = Interval::with_confidence(own.iter().zip(&theirs).map(|(own, theirs)| own - theirs), CONFIDENCE);
        let other_ms = Interval::of(theirs).median;
        let least = (LEAST_SHARE_OF_PART * other_ms).max(LEAST_SHARE_OF_FRAME * other.frame_ms.median);
        if (change.low > 0.0 || change.high < 0.0) && change.median.abs() > least {
            differences.push(Difference {
                name,
                other_name: counterpart.map(|&(name, _)| name),
                ms: change.median,
                other_ms,
            });
        }
    }
    differences.sort_by(|a, b| b.ms.abs().total_cmp(&a.ms.abs()));
    differences
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::Verdict;
    use crate::measure::answers::Duel;
    use crate::measure::results::tests::row;

    #[test]
    fn a_winner_needs_every_round_a_real_margin_enough_rounds_and_the_bound() {
        let winner = |mesh: Row, noise_floor, as_set| {
            let tess = row(Path::Tess, &vec![10.0; mesh.round_ms.len()]);
            rank(&[tess, mesh], noise_floor, as_set, 1.0).0.map(|winner| winner.path)
        };
        let faster = row(Path::Mesh, &[9.0; 6]);
        assert_eq!(winner(faster.clone(), 0.01, false), Some(Path::Mesh));
        assert_eq!(winner(faster.clone(), 0.15, false), None);
        assert_eq!(winner(row(Path::Mesh, &[9.0; 5]), 0.01, false), None);
        assert_eq!(winner(row(Path::Mesh, &[9.0, 9.0, 9.0, 9.0, 9.0, 10.1]), 0.01, false), None);
        assert_eq!(winner(row(Path::Mesh, &[9.9; 6]), 0.0, false), None);
        let cheating = Row { within_bound: false, ..faster };
        assert_eq!((winner(cheating.clone(), 0.01, false), winner(cheating, 0.01, true)), (None, Some(Path::Mesh)));
    }

    #[test]
    fn a_failure_names_holes_when_they_are_its_cause() {
        let cause = |p999, holes| {
            let verdict = Verdict { error_px: ErrorPx { p999, max: 1.9 }, holes };
            failure(&Row { verdict, ..row(Path::Tin, &[1.0]) }, false, 1.0)
        };
        assert_eq!(cause(0.9, 12), "tin cannot reach the bound of 1 px: it leaves 12 holes.");
        assert!(cause(1.5, 0).ends_with("px: its error is 1.50 px, and 1.90 px at worst."));
        assert!(cause(1.5, 1).contains("1 hole, and its error"));
    }

    #[test]
    fn the_lead_says_where_each_wins() {
        let point = |(pixels_per_triangle, median, faster)| Point {
            size: [1280, 720],
            pixels_per_triangle,
            duel: Duel {
                ratio: Interval { median, low: median, high: median },
                noise_floor: 0.01,
                faster,
                too_few_rounds: false,
            },
        };
        let (mesh, tess) = (Some(Path::Mesh), Some(Path::Tess));
        let points = [(0.5, 0.5, mesh), (2.0, 0.8, mesh), (8.0, 1.0, None), (32.0, 1.2, tess)].map(point);
        assert_eq!(
            where_each_wins(&MeshOverTess { by_triangle_size: points.into(), ..Default::default() }),
            [
                "By the size of the same triangles, mesh is up to 2.00 times as fast as tess with triangles of 0.50 to 2.0 \
              pixels (noise floor 1.0%), and tess is up to 1.20 times as fast as mesh with triangles of 32 pixels \
              (noise floor 1.0%); elsewhere neither is clearly faster."
            ]
        );
    }

    #[test]
    fn a_slower_stage_is_named_and_a_noisy_one_is_not() {
        let with_parts = |evaluation: f64, shading: [f64; 2]| {
            let parts = vec![("evaluation", vec![evaluation; 12]), ("shading", shading.repeat(6))];
            Row { parts, ..row(Path::Tess, &[10.0; 12]) }
        };
        let text = effect_of_change(&with_parts(1.0, [5.0, 5.0]), &with_parts(1.1, [4.9, 7.0]), 0.01);
        assert!(text.ends_with("%). Its evaluation stage takes 0.100 ms more (+10%)."), "{text}");
    }
}
