//! Draws the chart of docs/performance.md, and writes the table at its end, from the rows of a benchmark run.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use xshell::Shell;

const PAGE: &str = "docs/performance.md";
/// The page's last heading. All that follows it is written here.
const TABLE_HEADING: &str = "## Every row\n";

const LINE: usize = 16;
const TOP: usize = 48;
/// The speeds that the axis shows, each as far from the last. Others are drawn at its ends.
const TICKS: [f64; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

struct Row<'a> {
    work: &'a str,
    size: &'a str,
    peer: &'a str,
    ours_us: f64,
    peer_us: f64,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Result<Self> {
        let [work, size, peer, ours, theirs] = line.split(',').collect::<Vec<_>>()[..] else {
            bail!("it needs the five columns work,size,peer,ours_us,peer_us")
        };
        Ok(Self { work, size, peer, ours_us: ours.parse()?, peer_us: theirs.parse()? })
    }

    fn speed(&self) -> f64 {
        self.peer_us / self.ours_us
    }
}

pub fn write(shell: &Shell) -> Result<()> {
    let (csv, page) = (shell.read_file("docs/bench.csv")?, shell.read_file(PAGE)?);
    let rows = csv.lines().skip(1).map(|line| Row::parse(line).with_context(|| format!("in the row `{line}`")));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let mut lines: Vec<Vec<&Row>> = Vec::new();
    for row in &rows {
        match lines.iter_mut().find(|line| (line[0].work, line[0].peer) == (row.work, row.peer)) {
            Some(line) => line.push(row),
            None => lines.push(vec![row]),
        }
    }
    let (text, _) = page.split_once(TABLE_HEADING).with_context(|| format!("{PAGE} has no {TABLE_HEADING}"))?;
    shell.write_file(PAGE, format!("{text}{TABLE_HEADING}\n{}", table(&lines)?))?;
    Ok(shell.write_file("docs/performance.svg", chart(&lines)?)?)
}

fn table(lines: &[Vec<&Row>]) -> Result<String> {
    let mut table = "| work | size | peer | ours, µs | peer, µs | speed |\n|---|--:|---|--:|--:|--:|\n".to_owned();
    for row @ Row { work, size, peer, ours_us, peer_us } in lines.iter().flatten() {
        writeln!(table, "| {work} | {size} | {peer} | {ours_us:.1} | {peer_us:.1} | {:.2} |", row.speed())?;
    }
    Ok(table)
}

/// A line for each work and peer, with a dot for each size.
fn chart(lines: &[Vec<&Row>]) -> Result<String> {
    let x = |speed: f64| 560.0 + 90.0 * speed.clamp(TICKS[0], TICKS[TICKS.len() - 1]).log2();
    let bottom = TOP + LINE * lines.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='860' height='{}' font-family='sans-serif' font-size='11'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='560' y='16' text-anchor='middle' font-size='13'>The peer's time over ours: a dot for each size</text>\n",
        bottom + LINE
    );
    for tick in TICKS {
        let (x, colour) = (x(tick), if tick == 1.0 { "#444" } else { "#ddd" });
        writeln!(svg, "<text x='{x}' y='{}' text-anchor='middle'>{tick}x</text>", TOP - 12)?;
        writeln!(svg, "<path d='M{x} {}V{bottom}' stroke='{colour}'/>", TOP - 8)?;
    }
    for (number, line) in lines.iter().enumerate() {
        let (y, name) = (TOP + LINE * number, format!("{} / {}", line[0].work, line[0].peer));
        let name = name.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(svg, "<text x='275' y='{}' text-anchor='end'>{name}</text>", y + 4)?;
        writeln!(svg, "<path d='M282 {y}H838' stroke='#eee'/>")?;
        for speed in line.iter().map(|row| row.speed()) {
            let colour = if speed < 1.0 { "#d55e00" } else { "#0072b2" };
            writeln!(svg, "<circle cx='{:.1}' cy='{y}' r='4' fill='{colour}' opacity='0.7'/>", x(speed))?;
        }
    }
    Ok(svg + "</svg>\n")
}
