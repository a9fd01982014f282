//! The employer: any phrase that may be a company's name.

use super::mention::Mention;
use crate::extract::prose::label::Label;
use crate::extract::prose::lexicon::Class;
use crate::extract::prose::names::{Names, describe_kin};
use crate::extract::prose::score::{Facts, about, band, few, yes};
use crate::extract::prose::tagging::Name;
use crate::extract::prose::text::{Span, Text, are_apart};
use crate::job::Field;
use crate::job::text::pattern;

/// What holds for all the names of a text.
struct Setting {
    best: f32,
    /// It is an agency's.
    has_a_client: bool,
    /// It invites to a talk, whose host is named as often as the employer.
    has_a_talk: bool,
}

pub fn find<'t>(text: &'t Text<'_>, names: &Names) -> Vec<Mention<'t>> {
    const OPENING_LINES: usize = 40;
    let (companies, opening) = (&names.companies, || text.lines.iter().take(OPENING_LINES));
    let setting = Setting {
        best: companies.best(),
        has_a_client: opening().any(|line| speaks_for_a_client(&line.lower)),
        has_a_talk: opening().any(|line| pattern!("宣讲|双选会|专场").is_match(&line.lower)),
    };
    // What stands after 公司： is not outdone by a longer name in some sentence.
    let is_stated = |name: &Name| text.states(&name.span, Field::Company);
    let is_outdone = |index: usize| {
        let name = &companies.names[index];
        let fills_its_line = |it: &Name| is_stated(it) && it.span == text.value_of(text.line_at(it.span.start));
        let mut stated = companies.around(index).iter().filter(|it| fills_its_line(it));
        !is_stated(name) && stated.any(|it| name.key != it.key && name.key.contains(&it.key))
    };
    let proposed = (0..companies.names.len()).filter(|index| !is_outdone(*index));
    proposed.map(|index| mention(text, names, index, &setting)).collect()
}

fn mention<'t>(text: &'t Text<'_>, names: &Names, index: usize, setting: &Setting) -> Mention<'t> {
    let (name, neighbours) = (&names.companies.names[index], names.companies.around(index));
    let (span, last, mut facts) = (name.span.clone(), name.span.end - 1, Facts::default());
    facts.chance("in-text", name.chance);
    facts.both("is-best", yes(names.companies.support(&span) >= setting.best), band(name.chance));
    facts.both("best", band(setting.best), text.language);
    facts.is("last-kind", text.kind(last));
    facts.is("label", text.line_of(span.start).label_name());
    facts.is("line", about(text.line_at(span.start)));
    facts.weighted(["is-part-of", "title", ""], names.titles.support(&span));
    describe_kin(name, neighbours, &mut facts);
    describe_forms(text, name, neighbours, &mut facts);
    facts.weighted(["has-a-client", yes(setting.has_a_client), ""], 2.0);
    facts.both("own-words", few(text.own_words(&span)), text.kind(last));
    // Duties and requirements name tools and clients, and a copyright line may be a job board's.
    let is_about_the_work = matches!(text.line_of(span.start).section, Some(Label::DUTIES | Label::NEEDS));
    facts.both("is-about-the-work", yes(is_about_the_work), text.class(last).name());
    let is_an_aside = (is_about_the_work && text.class(last) != Class::Organisation)
        || is_only_cited(text, &span)
        || is_the_site(text, &span)
        || text.before(&span).ends_with('#')
        || text.is_footer(text.line_at(span.start));
    let is_vague = only_describes(text, &span);
    facts.weighted(["is-an-aside", yes(is_an_aside), ""], 2.0);
    facts.weighted(["only-describes", yes(is_vague), text.language], 2.0);
    let is_a_school = matches!(text.word(last), "大学" | "学院");
    facts.weighted(["may-host-a-talk", yes(is_a_school && setting.has_a_talk), ""], 3.0);
    facts.weighted(["may-be-a-person", yes(may_be_a_person(text, &span)), text.language], 2.0);
    let may_be_the_agency =
        setting.has_a_client && !text.states(&span, Field::Company) && !text.before(&span).contains("client");
    let needs_a_look = is_vague || is_an_aside || may_be_the_agency || may_be_a_department(text, &span);
    Mention { value: text.written(&span).to_owned(), span, facts, needs_a_look }
}

/// An agency names itself, and seldom the employer.
fn speaks_for_a_client(line: &str) -> bool {
    let client = pattern!(
        r"(?-u:\b)(?:(?:our|my) (?:[a-z-]+ )?client(?:,| is| are| has| who| based| seeks)|(?:for|of|with) (?:our|my|a) client(?:$|[,. ](?:$| |in|based))",
        "|as an employment (?:agency|business))",
    );
    client.is_match(line)
}

/// Where the founders worked before, a customer, a backer, a rival or a headhunter.
fn is_only_cited(text: &Text<'_>, span: &Span) -> bool {
    let citing = pattern!(
        "(?:(?:团队|成员|创始人|骨干)[均都多]?来自|客户(?:包括|有|涵盖)|对标|曾(?:[任就]职)?[于在]|合作伙伴(?:包括|有)|投资方(?:包括|有))[^，。；]*$",
        "|猎头(?:顾问)? ?· ?$",
        "|(?-u:\\b)(?:ex-|(?:formerly|previously|years|your work) (?:at|with) |backed by |(?:clients|customers) include )$",
    );
    citing.is_match(text.before(span))
}

/// `Accountant jobs | Jobs.example`.
fn is_the_site(text: &Text<'_>, span: &Span) -> bool {
    let ends_a_headline = text.before(span).ends_with("| ") && text.after(span).is_empty();
    (text.class(span.start) == Class::Url && ends_a_headline) || pattern!(r"jobs?\.[a-z]").is_match(text.lower(span))
}

/// 综合管理中心 or 市场部: everyday words, and then one for a part of an organisation.
fn may_be_a_department(text: &Text<'_>, span: &Span) -> bool {
    let is_distinct = |at: usize| matches!(text.class(at), Class::Place | Class::Employer) || text.kind(at) == "Sign";
    text.lower(span).ends_with(['部', '处', '科', '室', '组', '心'])
        && !text.states(span, Field::Company)
        && !(span.start..span.end - 1).any(is_distinct)
        && text.class(span.end - 1) != Class::Employer
}

/// A common Chinese surname and one or two characters more, or a first name from the dictionary and one word more.
fn may_be_a_person(text: &Text<'_>, span: &Span) -> bool {
    let chinese = pattern!(
        "^[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范",
        "廖贾夏韦邹孟熊秦邱尹薛闫段雷侯陶黎贺顾毛郝龚邵钱严武戴孔汤][一-鿿]{1,2}$",
    );
    span.clone().all(|at| matches!(text.class(at), Class::Han | Class::Latin))
        && (chinese.is_match(text.lower(span))
            || (span.len() == 2
                && text.kind(span.start) == "Proper"
                && matches!(text.kind(span.end - 1), "Proper" | "Rare")))
}

/// 我们公司, 某大厂, 深圳公司, or a bare place.
fn only_describes(text: &Text<'_>, span: &Span) -> bool {
    let is_vague = |at: usize| {
        matches!(text.class(at), Class::Place | Class::Mark) || matches!(text.word(at), "公司" | "分公司" | "总部")
    };
    matches!(text.class(span.start), Class::Pronoun | Class::Boast | Class::Site)
        || span.clone().all(is_vague)
        || (text.own_words(span) == 0 && text.has(span.clone(), Class::Boast))
}

/// Where a text gives both 星河 and 星河科技有限公司, the full name is wanted.
fn describe_forms<'t>(text: &'t Text<'_>, name: &Name, others: &[Name], facts: &mut Facts<'t>) {
    let likeliest = |holds: &dyn Fn(&Name) -> bool| {
        let apart = others.iter().filter(|it| are_apart(&it.span, &name.span));
        apart.filter(|it| it.key != name.key && holds(it)).max_by(|a, b| a.chance.total_cmp(&b.chance))
    };
    let ending = |name: &Name| text.class(name.span.end - 1).name();
    if let Some(fuller) = likeliest(&|other| other.key.contains(&name.key)) {
        facts.weighted(["has-a-fuller-form", ending(fuller), ""], 2.0 * fuller.chance.sqrt());
        facts.weighted(["has-a-fuller-form", ending(fuller), ending(name)], 2.0 * fuller.chance.sqrt());
    }
    if let Some(shorter) = likeliest(&|other| name.key.contains(&other.key)) {
        facts.weighted(["has-a-shorter-form", ending(name), ""], 2.0 * shorter.chance.sqrt());
        facts.weighted(["has-a-shorter-form", ending(name), ending(shorter)], 2.0 * shorter.chance.sqrt());
    }
}
