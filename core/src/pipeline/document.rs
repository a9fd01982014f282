//! Decides how one document is read: by the JobPostings that it declares, else by its tables, else by its prose.

use futures_util::{StreamExt, stream};

use super::backdrop::Backdrop;
use super::chunk::{Chunk, Content, Exported};
use super::outline::Outline;
use super::{Pictures, Pipeline, Plan};
use crate::blocking;
use crate::document::{Block, Document, Format, Picture, Row, Table};
use crate::extract::inherit;
use crate::extract::model;
use crate::extract::posting;
use crate::extract::prose::{self, Likeness};
use crate::extract::table::Planner;
use crate::extract::{Brief, Cause, Stop};
use crate::job::text::pattern;
use crate::job::{Cleaner, Field, Record};
use crate::llm::ModelId;
use crate::tools::text_of;

/// Bytes of prose that one task may send to a model.
const MOST_FOR_A_MODEL: usize = 1 << 20;
/// Prose this short, beside pictures, is their caption.
const LONGEST_CAPTION: usize = 1500;
/// The most rows of a table that can stand in for prose.
const LARGEST_PROSE_TABLE: usize = 200;
const PICTURES_AT_ONCE: usize = 4;

/// What a document's tables gave.
#[derive(Default)]
struct Tables {
    rows: Vec<Content>,
    /// Cells that are postings in themselves.
    texts: Vec<String>,
    unmapped: Vec<Stop>,
    /// The text of the small tables, to tell which jobs in the prose they repeat.
    wording: String,
}

impl Pipeline {
    pub(super) async fn plan_document(
        &self,
        document: Document,
        mut backdrop: Backdrop,
        brief: &Brief,
    ) -> Result<Plan, Stop> {
        if document.format == Format::Site {
            return self.plan_board(document, backdrop, brief).await;
        }
        let Document { format, title, url, posted_on, mut blocks, notes, .. } = document;
        let mut plan = Plan { formats: vec![format], notes, ..Plan::default() };
        (backdrop.url, backdrop.posted_on) = (url, posted_on);

        let declared = self.declared(&mut blocks, brief).await?;
        if !declared.is_empty() {
            plan.chunks.push(Chunk::new(Content::Records(declared), &backdrop));
            return Ok(plan);
        }
        let tables = self.plan_tables(format, title, &mut blocks, &mut plan, brief).await;
        let mut prose = text_of(&blocks);
        if tables.rows.is_empty() && tables.texts.is_empty() {
            self.plan_pictures(format, blocks, &mut prose, &backdrop, &mut plan, brief).await?;
            let is_only_a_frame = !tables.unmapped.is_empty() && !self.may_be_posting(&prose, brief).await?;
            if is_only_a_frame {
                plan.chunks.extend(tables.unmapped.into_iter().map(Chunk::Stopped));
            } else {
                plan.chunks.extend(plan_texts(vec![prose], &backdrop, brief).await?);
            }
            return Ok(plan);
        }

        plan.notes.extend(tables.unmapped.into_iter().map(|stop| stop.reason));
        let mut apart = Vec::new();
        if !prose.trim().is_empty() {
            let read = self
                .with_cleaner(prose.len(), brief.today, move |cleaner| beside_tables(&prose, &tables.wording, cleaner));
            (backdrop.announcement, apart) = read.await?;
            // Each batch is cleaned alone, and cannot tell that the others are about other employers.
            if let Some(announcement) = backdrop.announcement.as_mut().filter(|_| tables.rows.len() > 1) {
                inherit::keep_what_holds_for_all(announcement);
            }
        }
        plan.chunks.extend(tables.rows.into_iter().map(|rows| Chunk::new(rows, &backdrop)));
        plan.chunks.extend(plan_texts(tables.texts, &backdrop, brief).await?);
        backdrop.announcement = None;
        plan.chunks.extend((!apart.is_empty()).then(|| Chunk::new(Content::Records(apart), &backdrop)));
        if format == Format::Pdf {
            self.plan_pictures(format, blocks, &mut String::new(), &backdrop, &mut plan, brief).await?;
        }
        Ok(plan)
    }

    /// Takes the JobPostings out of `blocks` and reads them.
    async fn declared(&self, blocks: &mut Vec<Block>, brief: &Brief) -> Result<Vec<Record>, Stop> {
        let postings: Vec<Block> = blocks.extract_if(.., |block| matches!(block, Block::JobPosting(_))).collect();
        if postings.is_empty() {
            return Ok(Vec::new());
        }
        let read = self.with_cleaner(usize::MAX, brief.today, move |cleaner| declared_in(&postings, cleaner));
        Ok(read.await?)
    }

    /// Takes the tables of jobs out of `blocks`. A small table of anything else stays, as part of the prose.
    async fn plan_tables(
        &self,
        format: Format,
        title: Option<String>,
        blocks: &mut Vec<Block>,
        plan: &mut Plan,
        brief: &Brief,
    ) -> Tables {
        let mut tables = Tables::default();
        if !blocks.iter().any(|block| matches!(block, Block::Table(_))) {
            return tables;
        }
        let planner = Planner { dictionaries: &self.dictionaries, models: &self.models, layouts: &*self.layouts };
        let mut outline = Outline::new(title, blocks);
        for block in std::mem::take(blocks) {
            outline.pass(&block);
            let as_prose =
                matches!(&block, Block::Table(table) if may_be_prose(table, format)).then(|| text_of([&block]));
            let Block::Table(table) = block else {
                blocks.push(block);
                continue;
            };
            let table: Table = match Exported::split(table) {
                Ok(ours) => {
                    tables.rows.extend(ours.into_iter().map(Content::Exported));
                    continue;
                }
                Err(table) => table,
            };
            let planned = planner.plan(table, outline.surroundings(), brief).await;
            match as_prose {
                Some(text) if planned.batches.is_empty() => blocks.push(Block::Text(text)),
                wording => {
                    tables.wording.extend(wording);
                    tables.texts.extend(planned.texts);
                }
            }
            tables.rows.extend(planned.batches.into_iter().map(Content::Rows));
            tables.unmapped.extend(planned.stop);
            plan.uncertain.extend(planned.uncertain);
        }
        tables
    }

    /// Plans the pictures among `blocks`, taking `prose` as their caption if it is no more than that.
    async fn plan_pictures(
        &self,
        format: Format,
        blocks: Vec<Block>,
        prose: &mut String,
        backdrop: &Backdrop,
        plan: &mut Plan,
        brief: &Brief,
    ) -> Result<(), Stop> {
        if !blocks.iter().any(|block| matches!(block, Block::Picture(_) | Block::LinkedPicture(_))) {
            return Ok(());
        }
        let text = prose.clone();
        let is_complete = move |cleaner: Cleaner<'_>| prose::extract(&text, cleaner).iter().any(stands_alone);
        if format == Format::Html && self.with_cleaner(prose.len(), brief.today, is_complete).await? {
            return Ok(());
        }
        let fetched = stream::iter(blocks).map(|block| self.picture(block)).buffered(PICTURES_AT_ONCE);
        let fetched: Vec<_> = fetched.boxed().collect().await;
        let (mut pictures, mut failures) = (Vec::new(), Vec::new());
        for outcome in fetched {
            match outcome {
                Ok(picture) => pictures.extend(picture),
                Err(stop) => failures.push(stop),
            }
        }
        let count = failures.len();
        plan.chunks.extend(failures.into_iter().next().map(|Stop { cause, reason }| {
            let (en, zh) = (reason.en, reason.zh);
            Chunk::Stopped(cause.because(phrase!(
                "{count} of the page's pictures could not be fetched. {en}",
                "页面里有 {count} 张图片没能下载。{zh}"
            )))
        }));
        if !pictures.is_empty() {
            let caption = (1..LONGEST_CAPTION).contains(&prose.len()).then(|| std::mem::take(prose));
            plan.chunks
                .push(Chunk::new(Content::Pictures(Pictures { pictures, caption, recompressed: false }), backdrop));
        }
        Ok(())
    }

    /// `None` for any other block, and for a linked file that is no picture we can read, such as a vector logo.
    async fn picture(&self, block: Block) -> Result<Option<Picture>, Stop> {
        Ok(match block {
            Block::Picture(picture) => Some(picture),
            Block::LinkedPicture(url) => {
                Some(self.tools.fetch_picture(&url).await?).filter(|picture| image::guess_format(&picture.0).is_ok())
            }
            _ => None,
        })
    }

    async fn may_be_posting(&self, prose: &str, brief: &Brief) -> Result<bool, Stop> {
        let prose = prose.to_owned();
        let judge = self.with_cleaner(prose.len(), brief.today, move |cleaner| {
            prose::likeness(&prose) != Likeness::Talk || !prose::extract(&prose, cleaner).is_empty()
        });
        Ok(judge.await?)
    }
}

fn may_be_prose(table: &Table, format: Format) -> bool {
    table.rows.len() <= LARGEST_PROSE_TABLE
        && (!format.is_spreadsheet() || (format == Format::Csv && is_mostly_lines(table)))
}

/// A posting that was copied from a page has tabs too, between its labels and their values.
fn is_mostly_lines(table: &Table) -> bool {
    let is_a_line = |row: &&Row| {
        let mut cells = row.cells.iter().filter(|cell| !cell.is_blank());
        cells.next().is_some_and(|first| first.text.ends_with([':', '：']) || cells.next().is_none())
    };
    table.rows.iter().filter(is_a_line).count() * 2 > table.rows.len()
}

async fn plan_texts(mut texts: Vec<String>, backdrop: &Backdrop, brief: &Brief) -> Result<Vec<Chunk>, Stop> {
    texts.retain(|text| !text.trim().is_empty());
    let size = texts.iter().map(String::len).sum();
    let pieces = match brief.model {
        ModelId::Builtin => texts,
        ModelId::Remote { .. } if size > MOST_FOR_A_MODEL => {
            return Ok(vec![Chunk::Stopped(Cause::Unreadable.because(phrase!(
                "This is more than 1 MB of text, too much to send to a model. Split it, or choose the model builtin.",
                "文字超过 1 MB，不适合交给模型。请拆分后再发，或改用 builtin 模型。"
            )))]);
        }
        ModelId::Remote { .. } if size <= model::PIECE => texts,
        ModelId::Remote { .. } => {
            blocking::sized(size, move || texts.iter().flat_map(|text| model::split(text)).collect()).await?
        }
    };
    Ok(pieces.into_iter().map(|text| Chunk::new(Content::Text { text, tool_calls: 0 }, backdrop)).collect())
}

pub(super) fn declared_in(blocks: &[Block], cleaner: Cleaner<'_>) -> Vec<Record> {
    let read =
        |block: &Block| if let Block::JobPosting(value) = block { posting::record(value, cleaner) } else { None };
    blocks.iter().filter_map(read).collect()
}

/// Whether a record describes a job, rather than naming one that a table or a picture describes.
pub(super) fn stands_alone(record: &Record) -> bool {
    let details = [Field::Locations, Field::SalaryText, Field::Description, Field::Requirements];
    !record.titles.is_empty() && details.into_iter().any(|field| record.has(field))
}

/// What the prose says once for all the tables, and the jobs that only the prose describes. No model is asked, so that
/// a known table never costs a call.
fn beside_tables(prose: &str, tables: &str, cleaner: Cleaner<'_>) -> (Option<Record>, Vec<Record>) {
    // 专业技术人员 is what an announcement calls all the positions in its table.
    let is_in_a_table =
        |title: &String| tables.contains(title.as_str()) || pattern!("(?:技术|工作|科研)人员$|类岗位$").is_match(title);
    // A list's own heading names a trade and a city too.
    let is_a_heading = |record: &Record| {
        let lines = || prose.lines().filter(|line| !line.trim().is_empty());
        let heads = |title: &String| {
            let mut headings = lines().zip(lines().skip(1).chain(["#"])).filter(|(line, _)| line.starts_with('#'));
            headings.any(|(line, next)| line.contains(title) && (record.company.is_none() || next.starts_with('#')))
        };
        let is_bare = !record.has_way_to_apply() && !record.has(Field::Description) && !record.has(Field::Requirements);
        is_bare && !record.has(Field::SalaryText) && record.titles.iter().all(heads)
    };
    let is_new =
        |record: &Record| stands_alone(record) && !is_a_heading(record) && !record.titles.iter().any(is_in_a_table);
    let prose::Around { jobs, announcement } = prose::around_tables(prose, cleaner);
    let (apart, general): (Vec<_>, Vec<_>) = jobs.into_iter().partition(is_new);
    let described = general.iter().filter(|job| job.titles.iter().any(|title| tables.contains(title.as_str())));
    let is_one_announcement =
        apart.is_empty() && described.count() <= 1 && general.iter().all(|job| job.company == general[0].company);
    (if is_one_announcement { Some(announcement) } else { sole_employer(general.iter().chain(&apart)) }, apart)
}

/// A record of nothing but the company, and any doubt about it, if all the jobs have the same.
fn sole_employer<'a>(mut jobs: impl Iterator<Item = &'a Record>) -> Option<Record> {
    let first = jobs.next().filter(|job| job.company.is_some())?;
    let mut employer = Record::default();
    employer.copy(Field::Company, first);
    employer.warnings.extend(first.warnings.iter().filter(|it| it.field == Some(Field::Company)).cloned());
    jobs.all(|job| job.company == first.company).then_some(employer)
}
