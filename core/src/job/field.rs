//! The field table. The record, the model's JSON Schema, header mapping, exports and the editor all derive from it.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::slot::Slot;
use super::{Amount, CompanyType, Education, EmploymentType, Evidence, Kind, RecruitmentType, SalaryPeriod, Workplace};
use crate::lang::Lang;

#[derive(Debug)]
pub struct FieldSpec {
    pub name: &'static str,
    pub kind: Kind,
    pub is_public: bool,
    pub en: &'static str,
    pub zh: &'static str,
    /// What a model is told to put here.
    pub description: &'static str,
    /// A value, as JSON.
    pub example: &'static str,
    /// Other headers and labels that mean this field, separated by `|`. Of two columns that mean it, the one
    /// named earlier here is preferred.
    pub synonyms: &'static str,
}

/// A doubt that a person should look at before the record is published.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// `None` when the doubt is about the whole record.
    pub field: Option<Field>,
    pub message: String,
    pub message_zh: String,
    /// What the field could hold instead, likeliest first, each as a person would type it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
}

impl Warning {
    pub fn text(&self, lang: Lang) -> &str {
        lang.pick(&self.message, &self.message_zh)
    }
}

/// A part of a record that changes as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Field(Field),
    /// The salary's text and all its figures.
    Pay,
    /// A column in `extra`.
    Column(String),
}

macro_rules! fields {
    ($($visibility:vis $field:ident $name:ident: $type:ty, $en:literal, $zh:literal,
       $description:literal, $example:literal, $synonyms:literal;)*) => {
        /// One job posting. A value that its source does not give stays blank.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Record {
            $(#[doc = $description] #[serde(skip_serializing_if = "Slot::is_blank")] pub $name: $type,)*
            /// Columns that map to no field, by header. The values are strings.
            #[serde(skip_serializing_if = "Map::is_empty")]
            pub extra: Map<String, Value>,
            pub warnings: Vec<Warning>,
            pub evidence: BTreeMap<Field, Evidence>,
            /// Set on a row of one of our own exports.
            #[serde(skip)]
            pub exported_id: Option<i64>,
            /// The cells of that row that are empty.
            #[serde(skip)]
            pub blank_cells: Vec<Aspect>,
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Field {
            $($field,)*
        }

        static SPECS: &[FieldSpec] = &[$(FieldSpec {
            name: stringify!($name),
            kind: <$type as Slot>::KIND,
            is_public: !stringify!($visibility).is_empty(),
            en: $en,
            zh: $zh,
            description: $description,
            example: $example,
            synonyms: $synonyms,
        }),*];

        impl Field {
            pub const ALL: &'static [Self] = &[$(Self::$field),*];
        }

        impl Record {
            pub fn has(&self, field: Field) -> bool {
                match field { $(Field::$field => !self.$name.is_blank(),)* }
            }

            /// The value as people read it; `None` when it is blank.
            pub fn show(&self, field: Field, lang: Lang) -> Option<String> {
                match field { $(Field::$field => self.$name.show(lang),)* }
            }

            pub fn get(&self, field: Field) -> Value {
                match field { $(Field::$field => serde_json::to_value(&self.$name).unwrap_or_default(),)* }
            }

            pub fn agrees_on(&self, field: Field, other: &Self) -> bool {
                match field { $(Field::$field => self.$name == other.$name,)* }
            }

            /// Blanks a value and forgets its evidence.
            pub fn clear(&mut self, field: Field) {
                match field { $(Field::$field => self.$name = Default::default(),)* }
                self.evidence.remove(&field);
            }

            /// Takes another record's value, with its evidence.
            pub fn copy(&mut self, field: Field, from: &Self) {
                self.clear(field);
                match field { $(Field::$field => self.$name.clone_from(&from.$name),)* }
                self.evidence.extend(from.evidence.get(&field).map(|evidence| (field, evidence.clone())));
            }
        }
    };
}

impl Field {
    /// The salary's text, its two figures, and then their terms.
    pub const PAY: [Self; 6] = [
        Self::SalaryText,
        Self::SalaryMin,
        Self::SalaryMax,
        Self::SalaryCurrency,
        Self::SalaryPeriod,
        Self::SalaryMonths,
    ];

    pub const WAYS_TO_APPLY: [Self; 5] =
        [Self::ApplyUrl, Self::ContactEmail, Self::ContactPhone, Self::ContactIm, Self::ReferralCode];

    pub fn spec(self) -> &'static FieldSpec {
        &SPECS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// Whether job seekers may see it.
    pub fn is_public(self) -> bool {
        self.spec().is_public
    }

    pub fn label(self, lang: Lang) -> &'static str {
        lang.pick(self.spec().en, self.spec().zh)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == name)
    }
}

// A field without `pub` is seen only by the job's sender and by reviewers.
fields! {
    pub Company company: Option<String>, "Company", "公司",
        "The employer as written, without emoji, brackets or words like 校招. The full name where both are given.",
        r#""星河科技有限公司""#,
        "公司全名|公司全称|单位全称|企业全称|公司名称|企业名称|招聘单位|招聘单位名称|用人单位|用人单位名称|招考单位|\
         招录单位|招录机关|招考机关|招聘企业|招聘公司|单位名称|事业单位名称|机构名称|公司名|企业名|企业|单位|机构|\
         雇主|公司简称|company full name|company name|employer|employer name|organization|organisation|\
         organization name|hiring organization|hiring company|agency|firm|institution|company short name|公司名字|com name|co name|comp name|corp name|brand name|empresa|\
         unternehmen|entreprise";
    pub CompanyType company_type: Option<CompanyType>, "Company type", "公司类型",
        "Who owns the employer, only if the source says so.", r#""state_owned""#,
        "企业性质|公司性质|单位性质|企业类型|单位类型|机构性质|单位类别|企业类别|性质|公司属性|ownership|type of ownership|\
         employer type|organization type";
    pub Industry industry: Option<String>, "Industry", "行业",
        "The employer's industry, as written.", r#""新能源""#,
        "所属行业|行业分类|行业类别|行业领域|公司行业|行业类型|所在行业|industries|company industry|industry field|\
         sector";
    pub Department department: Option<String>, "Department", "部门",
        "The team or unit that hires.", r#""基础架构部""#,
        "用人部门|用人司局|招聘部门|所属部门|工作部门|需求部门|部门名称|内设机构|科室|事业部|事业群|团队|院系|team|\
         division|dept|business unit";
    pub Titles titles: Vec<String>, "Titles", "岗位",
        "The positions, one each. Keep C++, UI/UX and a bracket such as 研发岗(机械、电气) whole.",
        r#"["后端工程师", "UI/UX 设计师"]"#,
        "岗位名称|职位名称|招聘岗位|招聘职位|招考职位|招录职位|招聘岗位名称|招考岗位|需求岗位|招募岗位|实习岗位|\
         内推岗位|开放岗位|热招岗位|在招岗位|职位|岗位名|职位名|工作名称|工作岗位|职缺|职缺名称|职业名称|职务名称|职务|工种|job title|\
         position title|position name|job name|business title|role title|posting title|title|role|roles|position|\
         positions|job role|job position|job|opening|designation|vacancy|profile|internship title|internship name|opportunity|\
         职位标题|岗位标题|招聘方向|岗位方向|拟聘岗位|name of post|name of the post|post name|vacant post|\
         name of the cadre|puesto|poste";
    pub JobCode job_code: Option<String>, "Job code", "职位代码",
        "The position's code or requisition id, leading zeros kept.", r#""00412""#,
        "岗位代码|职位编号|岗位编号|职位编码|岗位编码|职位id|岗位id|job id|job number|requisition id|requisition|\
         req id|req|req no|req number|requisition number|requisition no|position id|reference number|job ref";
    pub Locations locations: Vec<String>, "Locations", "地点",
        "Where the work is, one place each. Not the venue of a talk.", r#"["上海", "San Francisco, CA"]"#,
        "工作地点|工作城市|城市|工作地|工作地区|所在城市|招聘城市|办公地点|实习地点|岗位地点|base|base地|base地点|\
         坐标|所在地|所在地区|地区|工作区域|工作地址|上班地点|公司地点|公司地址|办公地址|地址|区域|位置|location|\
         job location|work location|city|cities|job city|office|offices|office location|place|work city|area|region|\
         address|duty station|place of work|place of posting|驻地|standort|ubicación";
    pub Workplace workplace: Option<Workplace>, "Workplace", "办公方式",
        "Whether the work is on site, hybrid or remote, only if the source says so.", r#""remote""#,
        "工作方式|办公模式|工作模式|办公形式|是否远程|work mode|work model|workplace type|work arrangement|\
         location type|work setting|remote|is remote|remote allowed";
    pub RecruitmentTypes recruitment_types: Vec<RecruitmentType>, "Recruitment type", "招聘类型",
        "The hiring rounds. Use campus only when the season is unknown.", r#"["autumn"]"#,
        "招聘批次|批次|招聘类别|招聘性质|招聘形式|招聘季|招聘项目|校招类型|实习类型|internship type|recruitment round|round|hiring type";
    pub EmploymentType employment_type: Option<EmploymentType>, "Employment type", "工作性质",
        "The kind of contract, only if the source says so.", r#""full_time""#,
        "职位性质|岗位性质|工作类型|用工形式|用工性质|雇佣类型|全职/兼职|job type|job nature|work type|contract type|\
         position type|employment|schedule type|commitment";
    pub GraduationYears graduation_years: Vec<i16>, "Graduation years", "毕业年份",
        "The graduating classes that may apply: 25届 is 2025, 24-26届 is three years.", "[2026, 2027]",
        "招聘对象|届次|届别|届数|面向对象|面向人群|面向届别|招聘届别|毕业届别|毕业时间|招募对象|目标人群|考生类别|\
         graduation year|grad year|class of|class year|batch";
    pub Education education: Option<Education>, "Education", "学历",
        "The lowest degree accepted.", r#""bachelor""#,
        "学历要求|最低学历|学历层次|学历学位|学历学位要求|学历及学位|文化程度|学历及类别|教育程度|教育背景|degree|\
         education level|education requirement|required education|minimum education|edu|edu level";
    pub Majors majors: Vec<String>, "Majors", "专业",
        "The fields of study asked for, one each.", r#"["计算机", "自动化"]"#,
        "专业要求|专业需求|需求专业|所需专业|招聘专业|专业名称|所学专业|专业方向|专业类别|学科专业|专业及代码|研究生专业|\
         本科专业|大专专业|专科专业|major|field of study|discipline";
    pub Experience experience: Option<String>, "Experience", "经验",
        "The work experience asked for, as written.", r#""3-5年""#,
        "工作经验|经验要求|学历经验要求|经验学历|工作年限|工作经历|工作经验要求|年限|基层工作最低年限|work experience|experience required|\
         required experience|years of experience|experience level|work year|exp";
    pub SalaryText salary_text: Option<String>, "Salary", "薪资",
        "The pay exactly as written, 面议 included. A lump sum such as 安家费 is not pay.", r#""15-25K·14薪""#,
        "薪资范围|薪资待遇|薪酬|薪酬待遇|薪酬范围|薪资水平|岗位薪资|职位薪资|薪水|工资|工资待遇|月薪|年薪|日薪|时薪|\
         职位月薪|实习薪资|实习工资|薪酬标准|薪酬区间|月工资|转正月薪|报酬|待遇|salary range|job salary|pay|pay range|pay rate|compensation|stipend|\
         wage|salary estimate|annual salary|monthly salary|hourly rate|hourly pay|remuneration|emoluments|\
         pay scale|scale of pay|monthly gross|ctc|package|salario|\
         gehalt";
    pub SalaryMin salary_min: Option<Amount>, "Salary from", "最低薪资",
        "The lowest pay per period, in whole units: 15K is 15000, 2.2w is 22000.", "15000",
        "薪资下限|最低工资|最低月薪|最低年薪|最低薪水|起薪|min salary|minimum salary|salary range from|salary low|\
         low salary|min amount|min pay";
    pub SalaryMax salary_max: Option<Amount>, "Salary to", "最高薪资",
        "The highest pay per period. One figure fills both ends; 14w起 leaves this empty.", "25000",
        "薪资上限|最高工资|最高月薪|最高年薪|最高薪水|max salary|maximum salary|salary range to|salary high|\
         high salary|max amount|max pay";
    pub SalaryCurrency salary_currency: Option<String>, "Currency", "币种",
        "The pay's ISO 4217 code, or USDT. A Chinese posting with no sign means CNY.", r#""CNY""#,
        "货币|薪资币种|currency code";
    pub SalaryPeriod salary_period: Option<SalaryPeriod>, "Pay period", "计薪周期",
        "The period that the pay is for.", r#""month""#,
        "薪资周期|计薪方式|salary frequency|pay frequency|salary rate|interval";
    pub SalaryMonths salary_months: Option<u32>, "Months paid", "年薪月数",
        "How many months are paid a year: 14薪 is 14.", "14",
        "薪资月数|薪数|几薪";
    pub Headcount headcount: Option<u32>, "Headcount", "招聘人数",
        "How many people are wanted. 若干 leaves it empty.", "3",
        "人数|招考人数|录用人数|招录人数|需求人数|计划人数|招聘计划|招考计划|招录计划|计划数|招聘计划数|\
         计划招聘人数|拟招人数|拟聘人数|招聘数量|岗位数量|招聘名额|需求数量|名额|数量|缺编|no of posts|hc|openings|number of openings|\
         vacancies|number of positions|# of positions|x of positions|no of openings|\
         persons num|person num|people num|recruit num|recruit number|recruit count|need num";
    pub Description description: Option<String>, "Description", "岗位职责",
        "What the job involves, in the source's words.", r#""负责交易系统的设计与开发""#,
        "职位描述|岗位描述|工作职责|工作内容|职位简介|岗位简介|职位介绍|岗位介绍|职位详情|岗位详情|职位信息|\
         工作描述|主要职责|职位职责|岗位说明|职责|描述|job description|responsibilities|duties|job summary|summary|\
         job details|jd|teaser|snippet";
    pub Requirements requirements: Option<String>, "Requirements", "任职要求",
        "What applicants need, in the source's words.", r#""熟悉 Rust 或 Go""#,
        "岗位要求|职位要求|任职资格|任职条件|招聘要求|招聘条件|应聘条件|应聘要求|资格条件|报考条件|岗位条件|\
         工作要求|岗位需求|技能要求|其他要求|其他条件|其它要求|其它条件|基本条件|资格要求|条件|要求|技能|job requirements|qualifications|\
         minimum qualifications|qualification|minimum qualification|person specification|\
         required skills|key skills|skills|eligibility";
    pub Benefits benefits: Option<String>, "Benefits", "福利",
        "What is offered beside pay.", r#""六险一金，周末双休""#,
        "福利待遇|职位福利|公司福利|岗位福利|员工福利|薪酬福利|薪资福利|福利标签|职位诱惑|position advantage|perks|welfare";
    pub Events events: Option<String>, "Events", "宣讲与考试",
        "Talks, fairs and written tests: when and where.", r#""9月16日 18:30 宣讲会，三教 209""#,
        "宣讲会|宣讲时间|宣讲地点|宣讲会时间|宣讲会地点|笔试时间|面试时间|考试时间|招聘会";
    pub PostedOn posted_on: Option<Date>, "Posted on", "发布日期",
        "The day the posting was published: YYYY-MM-DD, or its own words if they give no year.", r#""2026-09-01""#,
        "发布时间|发布于|公告日期|公告时间|发帖时间|date posted|posted|posted date|posting date|post date|posted at|\
         published|published at|publish date|publish time|publication date|date added|created at|create time";
    pub Deadline deadline: Option<Date>, "Deadline", "截止日期",
        "The last day to apply: YYYY-MM-DD, or its own words if they give no year. Not a talk's date or a graduation window.",
        r#""2026-10-31""#,
        "投递截止|截止时间|报名截止|网申截止|申请截止|简历截止|投递截止时间|投递截止日期|报名截止时间|报名截止日期|\
         网申截止时间|网申截止日期|申请截止日期|申请截止时间|截止|截至日期|截至时间|结束时间|报名时间|网申时间|\
         投递时间|有效期|ddl|application deadline|closing date|close date|closes|apply by|due date|last date|\
         last date to apply|applications close|application closes|closing|apply before|expiration date|\
         expiry date|expires|valid through|post until";
    pub UntilFilled until_filled: bool, "Until filled", "招满为止",
        "True if applications stay open until the position is filled (招满为止, rolling).", "true",
        "rolling|open until filled";
    pub Closed closed: bool, "Closed", "已关闭",
        "True if the source marks the position closed (🔒, struck through, 已截止).", "true",
        "已截止|是否截止|招聘状态|职位状态|岗位状态|状态|status|job status";
    pub ApplyUrl apply_url: Option<String>, "Apply link", "投递链接",
        "Where to apply, copied exactly. A home page, a product demo or a clipped address is not one.",
        r#""https://jobs.example.com/apply/42""#,
        "网申链接|申请链接|报名链接|内推链接|投递地址|网申地址|报名网址|投递入口|网申入口|报名入口|投递方式|\
         申请方式|报名方式|应聘方式|投递渠道|简历投递|职位链接|岗位链接|招聘链接|详情链接|相关链接|招聘官网|\
         校招官网|招聘网址|投递|网申|链接|网址|application url|application link|application|apply|apply here|\
         how to apply|job url|job link|job posting url|posting url|招聘详情页|职位详情页|详情页|posting|link|links|href|url";
    pub AnnouncementUrl announcement_url: Option<String>, "Announcement", "招聘公告",
        "The address of the notice itself, copied exactly.", r#""https://news.example.com/notice/7""#,
        "公告链接|公告|公告地址|公告网址|官方公告|原文链接|推文链接|招聘简章|来源链接|announcement link|notice|\
         source url";
    pub ContactEmail contact_email: Option<String>, "Email", "邮箱",
        "The email address to apply to or ask at.", r#""hr@example.com""#,
        "投递邮箱|简历邮箱|联系邮箱|招聘邮箱|报名邮箱|简历投递邮箱|内推邮箱|电子邮箱|电子邮件|邮箱地址|邮件|hr邮箱|\
         email address|emails|hr email|mail";
    pub ContactPhone contact_phone: Option<String>, "Phone", "电话",
        "The phone number to call, copied exactly.", r#""010-55550100""#,
        "联系电话|咨询电话|手机|手机号|手机号码|电话号码|联系方式|联系人及电话|phone number|tel|telephone|mobile|\
         contact number|contact";
    pub ContactIm contact_im: Option<String>, "Chat contact", "即时联系方式",
        "A WeChat, QQ or Telegram contact, with the platform's name.", r#""微信 xinghe_hr""#,
        "微信|微信号|联系微信|qq|qq群|飞机|电报|wechat|telegram|tg|whatsapp";
    pub ReferralCode referral_code: Option<String>, "Referral code", "内推码",
        "The referral code, letter case kept.", r#""NTAb3x9""#,
        "推荐码|内推代码|内部推荐码|专属内推码|referral";
    pub Notes notes: Option<String>, "Notes", "备注",
        "Anything else that an applicant should know.", r#""每人最多投递两个岗位""#,
        "说明|其他说明|补充说明|备注信息|注意事项|note|remarks|remark|comments|comment|additional information";
    PrivateNotes private_notes: Option<String>, "Private notes", "内部备注",
        "A remark that is marked internal or confidential. It belongs in no other field.", r#""HC 只剩一个""#,
        "内部说明|内部信息|内部消息|私密备注|保密备注|保密信息|private note|internal note|internal notes|\
         internal remarks|internal comments|confidential|confidential notes";
}
