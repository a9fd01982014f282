//! Screenshots and posters. A vision model is shown the pictures while OCR reads them to check it; otherwise what OCR
//! read takes the way of any other document. Either way, QR codes give the link to apply by.

mod codes;
mod evidence;
mod masthead;
mod pictures;
mod postings;
mod seams;
mod sight;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use futures_util::future::BoxFuture;

use self::codes::Purpose;
use self::evidence::Places;
pub use self::pictures::Pictures;
use self::postings::text_of;
use self::sight::{Seen, Sight};
use super::{Input, Pipeline};
use crate::blocking;
use crate::document::{Block, Document, Format};
use crate::extract::model::Extractor;
use crate::extract::prose::{self, Likeness};
use crate::extract::{Brief, Cause, Harvest, Progress, Stop, grounding};
use crate::job::{Cleaner, Record};
use crate::lang::Phrase;
use crate::llm::{Image, ModelId};
use crate::source::image::tiles::Limits;
use crate::source::ocr::{self, layout};

/// All that is known of the pictures without a model.
struct Findings {
    sight: Sight,
    reading: layout::Reading,
    /// The reading as one text.
    text: String,
    /// What the sender wrote about them.
    typed: String,
}

impl Pipeline {
    /// Boxed, as what OCR reads is gathered in its turn.
    pub(super) fn gather_pictures<'a>(&'a self, pictures: Pictures, brief: &'a Brief) -> BoxFuture<'a, Harvest> {
        Box::pin(async { self.try_gather_pictures(pictures, brief).await.unwrap_or_else(Harvest::from) })
    }

    async fn try_gather_pictures(&self, album: Pictures, brief: &Brief) -> Result<Harvest, Stop> {
        let vision = self.models.for_image(&brief.model);
        let limits = vision.as_ref().map(|model| self.models.image_limits(model));
        let limits = limits.map(|limits| Limits { side: limits.max_side, bytes: limits.max_bytes });
        let (seen, unopened) = sight::open(&album, limits).await?;
        if seen.is_empty() {
            return Err(unopened.unwrap_or_else(nothing_found));
        }

        let caption = album.caption.as_deref();
        let typed = caption.into_iter().chain(brief.context.as_deref()).collect::<Vec<_>>().join("\n");
        let downloading = |percent| {
            let progress = if percent < 100 { Progress::DownloadingOcr { percent } } else { Progress::Working };
            brief.progress.send_replace(progress);
        };
        let asking = async { Some(self.ask_vision(vision.as_ref()?, &seen, caption, brief).await) };
        let (answer, findings) = tokio::join!(asking, self.find(&seen, typed, downloading));
        let findings = Arc::new(findings?);

        let mut harvest = match answer {
            Some(Harvest { records, stop: Some(stop), .. })
                if records.is_empty() && self.models.fallback().contains(&ModelId::Builtin) =>
            {
                self.fall_back_to_rules(stop, &findings, caption, brief).await?
            }
            Some(answer) => self.settle(answer, &findings, brief, check_answer).await?,
            None => self.gather_reading(&findings, caption, brief).await?,
        };
        if findings.sight.has_tiny_print() {
            harvest.records.iter_mut().for_each(|record| record.warn(None, tiny_print(album.recompressed)));
        }
        harvest.stop = harvest.stop.or(unopened).or_else(|| harvest.records.is_empty().then(nothing_found));
        Ok(harvest)
    }

    /// Without OCR nothing is known of a picture, and an unasked model call is not spent to find out.
    pub(super) fn screen_pictures<'a>(&'a self, album: &'a Pictures) -> BoxFuture<'a, Likeness> {
        Box::pin(async {
            let Ok((seen, _)) = sight::open(album, None).await else { return Likeness::Talk };
            let Ok(findings) = self.find(&seen, String::new(), |_| {}).await else { return Likeness::Talk };
            if findings.text.is_empty() {
                return Likeness::Talk;
            }
            let document = findings.document(findings.reading.parts.concat());
            self.screen(&[Input::Text(text_of(&document.blocks))]).await
        })
    }

    async fn find(&self, seen: &[Seen], typed: String, downloading: impl Fn(u8)) -> Result<Findings, Stop> {
        let sight = Sight::take(seen, &self.ocr, downloading).await;
        if let Some(ocr::Error::Internal(error)) = &sight.failure {
            tracing::error!("OCR failed: {error:#}");
        }
        let dictionaries = self.dictionaries.clone();
        let findings = blocking::heavy(move || {
            let labels = layout::Labels { dictionaries: &dictionaries, ends_in_a_role: prose::ends_in_a_role };
            let reading = layout::arrange(sight.scans.clone(), labels);
            Findings { text: text_of(&reading.parts.concat()), sight, reading, typed }
        });
        Ok(findings.await?)
    }

    async fn ask_vision(&self, model: &ModelId, seen: &[Seen], caption: Option<&str>, brief: &Brief) -> Harvest {
        let tiles: Vec<Image> = seen.iter().flat_map(|seen| &seen.tiles).map(|tile| Image(tile.0.clone())).collect();
        let extractor = Extractor { models: &self.models, brief };
        let (mut whole, mut calls) = (Harvest::default(), Vec::new());
        for batch in seams::batches(tiles.len(), self.models.image_limits(model).max_images) {
            let answer = extractor.images(model, tiles[batch].to_vec(), caption).await;
            let read = self.with_cleaner(0, brief.today, |cleaner| answer.harvest(cleaner)).await;
            let mut answer = read.unwrap_or_else(|crashed| Stop::from(crashed).into());
            calls.push(std::mem::take(&mut answer.records));
            absorb(&mut whole, answer);
            if whole.stop.is_some() {
                break;
            }
        }
        Harvest { records: seams::join(calls), ..whole }
    }

    /// The route of a text-only model, and of the rules.
    async fn gather_reading(
        &self,
        findings: &Arc<Findings>,
        caption: Option<&str>,
        brief: &Brief,
    ) -> Result<Harvest, Stop> {
        let (known, caption) = (findings.clone(), caption.map(str::to_owned));
        let by_rules = brief.model == ModelId::Builtin;
        let postings = self.with_cleaner(findings.text.len(), brief.today, move |cleaner| {
            let opening = caption.filter(|caption| postings::has_own_job(caption, &known.text, cleaner));
            let parts = opening.map(|text| vec![Block::Text(text)]).into_iter().chain(known.reading.parts.clone());
            if by_rules { postings::group(parts.collect(), cleaner) } else { vec![parts.flatten().collect()] }
        });
        let postings = postings.await?;

        let told = Brief { context: Some(findings.typed.clone()).filter(|typed| !typed.is_empty()), ..brief.clone() };
        let (mut harvest, is_alone) = (Harvest::default(), postings.len() == 1);
        for blocks in postings.into_iter().filter(|blocks| !blocks.is_empty()) {
            // Among several, the code is offered only to a posting that is no job without it.
            if !is_alone {
                let plain = self.gather_document(Document::new(Format::Image, blocks.clone()), &told).await;
                if !plain.records.is_empty() {
                    absorb(&mut harvest, plain);
                    continue;
                }
            }
            absorb(&mut harvest, self.gather_document(findings.document(blocks), &told).await);
        }
        harvest.stop.take_if(|stop| stop.cause == Cause::NothingFound);
        harvest.stop = findings.sight.failure.as_ref().map(no_ocr).or(harvest.stop);
        if findings.sight.scans.iter().any(|scan| scan.truncated) {
            harvest.notes.push(phrase!(
                "An image holds more text than is read at once. Cut off its lower part and send that too.",
                "图片里的文字太多，只识别了前面一部分。请把下半部分裁出来再发一次。"
            ));
        }
        self.settle(harvest, findings, brief, check_reading).await
    }

    async fn fall_back_to_rules(
        &self,
        stop: Stop,
        findings: &Arc<Findings>,
        caption: Option<&str>,
        brief: &Brief,
    ) -> Result<Harvest, Stop> {
        let by_rules = Brief { model: ModelId::Builtin, ..brief.clone() };
        let mut harvest = self.gather_reading(findings, caption, &by_rules).await?;
        if harvest.records.is_empty() {
            return Err(stop);
        }
        harvest.answered_by = Some(ModelId::Builtin);
        harvest.notes.push(phrase!(
            "The vision model did not answer, so local OCR and the built-in rules read this instead.",
            "视觉模型没有响应，已改用本地 OCR 和内置规则识别。"
        ));
        Ok(harvest)
    }

    /// Checks the records against the pictures, and gives them their regions and their QR codes.
    async fn settle(
        &self,
        mut harvest: Harvest,
        findings: &Arc<Findings>,
        brief: &Brief,
        check: fn(&mut [Record], &Findings, Cleaner<'_>),
    ) -> Result<Harvest, Stop> {
        let findings = findings.clone();
        let settled = self.with_cleaner(findings.text.len(), brief.today, move |cleaner| {
            check(&mut harvest.records, &findings, cleaner);
            Places::new(findings.sight.lines()).locate(&mut harvest.records);
            codes::attach(&mut harvest.records, &findings.sight.links, &findings.typed);
            harvest
        });
        Ok(settled.await?)
    }
}

impl Findings {
    /// A poster may name only the employer, and is a job by its QR code alone, so the text is told of the code.
    fn document(&self, mut blocks: Vec<Block>) -> Document {
        if let Some(link) = self.sight.links.iter().find(|link| link.purpose == Purpose::Apply) {
            blocks.push(Block::Text(format!("Apply link: {}", link.url)));
        }
        Document::new(Format::Image, blocks)
    }

    /// Text that no one had to read from pixels.
    fn certain(&self) -> String {
        self.sight.links.iter().map(|link| &*link.url).chain([&*self.typed]).collect::<Vec<_>>().join("\n")
    }
}

fn check_reading(records: &mut [Record], findings: &Findings, cleaner: Cleaner<'_>) {
    masthead::name_employer(records, &findings.text, &findings.sight.scans, cleaner);
    let certain = findings.certain();
    for record in records {
        evidence::flag_links(record, &certain);
        evidence::flag_clipped_names(record);
    }
}

fn check_answer(records: &mut [Record], findings: &Findings, cleaner: Cleaner<'_>) {
    // The joined text as well as the lines, since a link or a figure may wrap.
    let whole = format!("{}\n{}", findings.text, findings.certain());
    records.iter_mut().for_each(|record| evidence::drop_clipped_links(record, &findings.reading.clipped, &whole));
    prose::add_cautions(records, &whole);
    let lines = findings.sight.lines().map(|line| (line.text.clone(), Some(line.region)));
    grounding::confirm(records, &lines.chain([(whole, None)]).collect::<Vec<_>>(), cleaner);
}

fn absorb(whole: &mut Harvest, part: Harvest) {
    whole.records.extend(part.records);
    whole.skipped.extend(part.skipped);
    for note in part.notes {
        if !whole.notes.contains(&note) {
            whole.notes.push(note);
        }
    }
    whole.answered_by = part.answered_by.or(whole.answered_by.take());
    whole.stop = whole.stop.take().filter(|stop| stop.cause != Cause::NothingFound).or(part.stop);
}

fn no_ocr(error: &ocr::Error) -> Stop {
    match error {
        ocr::Error::Unavailable(ocr::Unavailable(why)) => {
            let ways = phrase!(
                "Images need local OCR or a vision model (`models.vision`). Once either is there, retry; or paste the \
                 text instead.",
                "识别图片需要本地 OCR 或视觉模型（`models.vision`）。任意一项可用后重试即可，也可以直接粘贴文字。"
            );
            Cause::Unavailable
                .because(Phrase { en: format!("{} {}", why.en, ways.en), zh: format!("{}{}", why.zh, ways.zh) })
        }
        ocr::Error::Unreadable(unreadable) => Cause::Unreadable.because(unreadable.0.clone()),
        ocr::Error::Internal(_) => Cause::Internal.because(phrase!(
            "OCR failed on this image. Try a screenshot of it, or paste the text.",
            "OCR 识别这张图片时出错了。请截图后再发，或者直接粘贴文字。"
        )),
    }
}

fn nothing_found() -> Stop {
    Cause::NothingFound.because(phrase!(
        "I found no job in the image. If it holds one, send a sharper picture or paste the text.",
        "图片里没有找到岗位。如果确实有，请发一张更清晰的图，或者直接粘贴文字。"
    ))
}

fn tiny_print(recompressed: bool) -> Phrase {
    if recompressed {
        phrase!(
            "The photo was shrunk on its way here. Check the figures, or send it again as a file.",
            "图片在发送时被压缩了。请核对数字，或者以“文件”方式重新发送。"
        )
    } else {
        phrase!("The print in this image is tiny. Check the figures.", "图里的字很小，请核对数字。")
    }
}
