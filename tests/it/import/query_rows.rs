//! The rows of each warehouse's log, in every form of file, and bad rows among good ones.
//!
//! PostgreSQL 15 wrote the rows of `csvlog.csv` and `jsonlog.json`. The other samples follow the vendors' manuals.

use sqllr_batch::internals::{LoggedQuery, QueryLog, read_query_log};

use crate::support::*;

/// 2026-01-31 14:00:00 UTC.
const TWO_PM: i64 = 1_769_868_000_000_000;

const SAMPLES: [&str; 6] =
    ["snowflake.csv", "bigquery.ndjson", "databricks.csv", "trino.ndjson", "csvlog.csv", "jsonlog.json"];

fn sample(name: &str) -> String {
    std::fs::read_to_string(project("tests/it/import/query_logs").join(name)).unwrap()
}

fn read(log: impl AsRef<[u8]>) -> QueryLog {
    read_query_log(log.as_ref(), &[])
}

fn texts(log: &QueryLog) -> Vec<&str> {
    log.queries.iter().map(|query| query.text.as_str()).collect()
}

fn places(log: &QueryLog) -> Vec<(&str, Option<u64>)> {
    log.findings.iter().map(|finding| (finding.code.as_str(), finding.line)).collect()
}

fn without_lines(log: QueryLog) -> (Vec<LoggedQuery>, usize, [u64; 4]) {
    let plain = |query: LoggedQuery| LoggedQuery { line: 0, text: query.text.replace('\r', ""), ..query };
    (log.queries.into_iter().map(plain).collect(), log.findings.len(), log.other_rows)
}

#[test]
fn snowflake_gives_each_query_its_place_session_and_time() {
    let log = read(sample("snowflake.csv"));
    let [first, second] = &log.queries[..] else { panic!("{log:?}") };
    assert_eq!(first.text, "insert into totals\nselect \"Größe\", 'hunter2' from orders");
    assert_eq!((first.database.as_deref(), first.schema.as_deref()), (Some("SHOP"), Some("SALES")));
    assert_eq!((first.line, first.time), (2, Some(TWO_PM + 250_000)));
    assert_eq!((second.line, &second.database), (5, &None));
    assert_ne!(first.session, second.session);
    assert_eq!((places(&log), log.other_rows), (vec![], [1, 0, 0, 0]));
}

#[test]
fn bigquery_has_destinations_and_scripts() {
    let log = read(sample("bigquery.ndjson"));
    let destinations: Vec<_> = log.queries.iter().map(|query| query.destination.as_deref()).collect();
    assert_eq!(destinations, [None, Some("mart.daily.orders"), None, Some("shop.sales.u")]);
    assert!(log.queries[2].session.is_some() && log.queries[2].session == log.queries[3].session);
    assert_eq!((log.queries[0].session, log.queries[0].time), (None, Some(TWO_PM)));
    assert_eq!((places(&log), log.other_rows), (vec![], [1, 2, 0, 0]));

    let flat = "destination_table.project_id,destination_table.dataset_id,destination_table.table_id\n";
    let record = r#"{""project_id"":""p"",""dataset_id"":""d"",""table_id"":""t""}"#;
    for (headings, cells) in [
        (flat, "p,d,t".to_owned()),
        ("destination_table\n", format!("\"{record}\"")),
        ("destination_table\n", format!("\"{{\n\"\"destination_table\"\": {record}\n}}\"")),
    ] {
        let log = read(format!("job_id,query,{headings}a,select 1,{cells}\n"));
        assert_eq!(log.queries[0].destination.as_deref(), Some("p.d.t"), "{cells}");
    }
}

#[test]
fn trino_gives_the_statement_that_was_prepared() {
    let events = sample("trino.ndjson");
    let wrapped: String = events.lines().map(|event| format!("{{\"eventPayload\":{event}}}\n")).collect();
    for log in [read(events), read(wrapped)] {
        assert_eq!(texts(&log), ["insert into u select ? from t"]);
        assert_eq!((log.queries[0].schema.as_deref(), log.queries[0].time), (Some("sales"), Some(TWO_PM)));
        assert_eq!((places(&log), log.other_rows), (vec![], [1, 0, 0, 0]));
    }
}

#[test]
fn an_error_of_postgres_takes_back_only_its_own_statement() {
    let log = read(sample("csvlog.csv"));
    assert_eq!(
        texts(&log),
        [
            "insert into app.names select id, label from work",
            "insert into app.pages select id, label from work",
            "insert into app.archive select id, label from app.pages where label <> $1",
        ]
    );
    assert_eq!((places(&log), log.other_rows), (vec![], [1, 2, 0, 0]));
    // The server's zone was IST, and the session, whose id says when it began, lasted under a minute.
    assert!((0..60).contains(&(log.queries[0].time.unwrap() / 1_000_000 - 0x6b33_322d)));
    assert_eq!(log, read(sample("jsonlog.json")));

    let row = |number: u32, rest: &str| {
        format!(
            r#"{{"timestamp":"2026-01-31 14:00:00 UTC","session_id":"697e0ae0.1","line_num":{number},{rest}}}"#
        )
    };
    let rows = [
        r#""error_severity":"LOG","message":"statement: select 1""#,
        r#""error_severity":"ERROR","message":"syntax error","statement":"selec 2""#,
        r#""error_severity":"LOG","message":"duration: 0.1 ms  statement: select 3""#,
        r#""error_severity":"ERROR","message":"no luck","statement":"select 3""#,
        r#""error_severity":"LOG","message":"duration: 0.1 ms  parse s1: select 4""#,
        r#""error_severity":"LOG","message":"execute s1: select 4""#,
        r#""error_severity":"LOG","message":"execute fetch from s1/c1: select 4""#,
        r#""error_severity":"ERROR","ps":"BIND","message":"bad value","statement":"select 4""#,
        r#""error_severity":"LOG","message":"statement: select 5""#,
        r#""error_severity":"NOTICE","message":"statement: select 6""#,
        r#""error_severity":"FATAL","message":"terminated","statement":"select 5""#,
    ];
    let log = read((1..).zip(rows).map(|(number, rest)| row(number, rest) + "\n").collect::<String>());
    assert_eq!((texts(&log), log.other_rows), (vec!["select 1", "select 3", "select 4"], [1, 7, 0, 0]));
}

#[test]
fn a_text_that_was_cut_off_or_withheld_is_reported() {
    let log = read(sample("databricks.csv"));
    assert_eq!((places(&log), log.other_rows), (vec![("IMPORT_QUERY_CUT_OFF", Some(4))], [1, 0, 1, 0]));
    let of_length = |characters: usize| format!("select {}", "é".repeat(characters - 7));
    let rows = [of_length(99_999), of_length(100_000), of_length(32_767), "select a from t...".to_owned()];
    let log = read(format!("query_text\n{}\n", rows.join("\n")));
    assert_eq!((log.queries.len(), log.other_rows), (1, [0, 0, 3, 0]));
    let run = Sandbox::new()
        .write("a.csv", "statement_text,session_id,start_time,execution_status\n,1,2026-01-31,FINISHED\n")
        .run("import queries a.csv -o out --dialect databricks");
    assert_eq!(run.says("withheld").members("finding", "code"), ["IMPORT_QUERY_CUT_OFF"]);
}

#[test]
fn times_are_read_in_each_spelling_or_refused() {
    let time_of =
        |time: &str| read(format!("query,time\nselect 1,\"{time}\"\n")).queries.first().map(|row| row.time);
    for time in [
        "2026-01-31T14:00:00Z",
        "2026-01-31 14:00",
        "2026-01-31 14:00:00.000 Z",
        "2026-01-31 15:00:00.000 CET",
        "2026-01-31 17:00:00+03",
        "2026-01-31 19:30:00,000 +05:30",
        "2026/01/31 14:00:00",
        "31.01.2026 14:00:00",
        "Sat, 31 Jan 2026 06:00:00 -0800",
        "1769868000",
        "1.769868E9",
        "1769868000000",
        "1769868000000000",
    ] {
        assert_eq!(time_of(time), Some(Some(TWO_PM)), "{time}");
    }
    for time in ["01/02/2026 14:00", "2026-01-31 14:00:00 CST", "2026-02-30 14:00:00", "46053.58", "00:00.0"]
    {
        assert_eq!(time_of(time), None, "{time}");
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_queries() {
    let clean = sample("snowflake.csv");
    let (headings, rows) = clean.split_once('\n').unwrap();
    let separated = |separator: &str| clean.replace(", ", "\0").replace(',', separator).replace('\0', ", ");
    let forms: [Vec<u8>; 9] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.chars().map(|each| each as u8).collect(),
        format!("sep=;\n{}", separated(";")).into(),
        separated("\t").trim_end().into(),
        format!("Query\n\nExported today,,\n{clean},,,,,,\n\n(3 rows)\n").into(),
        format!("{}\n{rows}", headings.to_lowercase().replace('_', " ")).into(),
        format!("{headings}\n{clean}").into(),
        clean.replace(",,,", ",NULL,\\N,").into(),
    ];
    for form in forms {
        assert_eq!(
            without_lines(read(&form)),
            without_lines(read(&clean)),
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn a_bad_row_is_located_and_the_rest_go_on() {
    for bad in [
        "\"select 'hunter2' from a,1,2026-01-31,ok",
        "\"select \\\"hunter2\\\" from a\",1,2026-01-31,ok",
        "select 'hunter2',1",
        "select 'hunter2', 2,1,2026-01-31,ok",
        "select 1,1,hunter2,ok",
        "select 1,1,2026-01-31,hunter2",
        "select 1,1.23457E+15,2026-01-31,ok",
    ] {
        let good = "\"select\n1\",1,2026-01-31,ok";
        let log = read(format!("query,session,time,status\n{good}\n{bad}\n{good}\n"));
        assert_eq!(
            (texts(&log), places(&log)),
            (vec!["select\n1"; 2], vec![("IMPORT_INVALID_ROW", Some(4))]),
            "{bad}"
        );
        assert!(!log.findings[0].message.contains("hunter2"));
    }
    for bad in ["{\"query\":\"hunter2", "\"hunter2\"", "{\"query\":[\"hunter2\"]}", "{\"query\":hunter2}"] {
        let good = r#"{"query":"select 1","time":1769868000}"#;
        let log = read(format!("{bad}\n\n{good}\n{bad}\n{good}"));
        assert_eq!(places(&log), [1, 4].map(|line| ("IMPORT_INVALID_ROW", Some(line))), "{bad}");
        assert!(log.queries.len() == 2 && !log.findings[0].message.contains("hunter2"));
    }
}

#[test]
fn line_breaks_that_a_client_has_escaped_are_refused() {
    let log = read("query\tsession\ttime\n-- a\\nselect 1\t1\t2026-01-31\nselect '\\n'\t1\t2026-01-31\n");
    assert_eq!((texts(&log), places(&log)), (vec!["select '\\n'"], vec![("IMPORT_INVALID_ROW", Some(2))]));
}

#[test]
fn a_missing_column_is_named_and_can_be_mapped() {
    let says = |log: QueryLog, code: &str, words: &str| {
        assert_eq!(places(&log), [(code, None)]);
        assert!(log.findings[0].message.contains(words), "{log:?}");
    };
    let clean = sample("snowflake.csv");
    let renamed = clean.replace("QUERY_TEXT", "Abfrage");
    says(read(&renamed), "IMPORT_LOG_UNRECOGNISED", "query_text");
    assert_eq!(read_query_log(renamed.as_bytes(), &[("query", "ABFRAGE")]), read(&clean));
    says(read_query_log(clean.as_bytes(), &[("schema", "owner")]), "IMPORT_LOG_UNRECOGNISED", "owner");
    let without_status = clean.replace("EXECUTION_STATUS", "OUTCOME");
    says(read(&without_status), "IMPORT_COLUMN_MISSING", "execution_status");
    assert_eq!(places(&read_query_log(without_status.as_bytes(), &[("status", "")])), []);
    let csvlog = sample("csvlog.csv").into_bytes();
    says(read_query_log(&csvlog, &[("time", "day")]), "IMPORT_LOG_UNRECOGNISED", "day");
    assert_eq!(read_query_log(&csvlog, &[("time", "")]).queries[0].time, None);
    says(read("[{\"query\":\"select 1\"}]"), "IMPORT_LOG_UNRECOGNISED", "array");
    says(
        read("[\n {\n  \"query\": \"select 1\",\n  \"state\": \"DONE\"\n }\n]"),
        "IMPORT_LOG_UNRECOGNISED",
        "array",
    );
    says(read("{\n \"metadata\": {\n  \"query\": \"a\"\n }\n}"), "IMPORT_LOG_UNRECOGNISED", "several lines");
    says(read("{\"query\":\"a\"}\r{\"query\":\"b\"}\r"), "IMPORT_LOG_UNRECOGNISED", "carriage return");
    says(read("select 1;\n"), "IMPORT_LOG_UNRECOGNISED", "--column query=");
}

#[test]
fn import_sql_names_the_command_for_a_log() {
    for name in SAMPLES {
        let run = Sandbox::new()
            .write(name, sample(name))
            .run(&format!("import sql {name} -o out --dialect postgres"));
        assert_eq!(run.members("finding", "code"), ["IMPORT_LOG_AS_SQL"], "{name}");
        assert!(!run.says("import queries").stdout.contains("hunter2"));
    }
    let query = "select\nquery_text,session_id,start_time\nfrom history";
    let run = Sandbox::new().write("a.txt", query).run("import sql a.txt -o out --dialect postgres");
    assert_eq!(run.exits(0).counts(["statements"]), [1]);
}

/// The reader itself checks that its chunks do not matter. `SQLLR_SEED` tries other mutants.
#[test]
fn no_damage_causes_a_panic_or_shows_a_row() {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SQLLR_SEED").map_or(1, |seed| seed.parse().unwrap()));
    for name in SAMPLES {
        let clean = sample(name).into_bytes();
        for _ in 0..40 {
            let mut bytes = clean.clone();
            for _ in 0..random.usize(1..5) {
                let start = random.usize(..=bytes.len());
                let end = bytes.len().min(start + random.choice([0, 0, 1, 40]).unwrap());
                bytes.splice(start..end, random.choice(*b"\"\"\n\r,;{}[\\:.0\xE9\0"));
            }
            assert!(read(&bytes).findings.iter().all(|finding| !finding.message.contains("hunter2")));
        }
    }
}

/// Some megabytes, so that several workers have a chunk.
#[test]
fn a_large_compressed_log_keeps_its_lines_and_counts() {
    let mut log = String::from("query,session,time\n");
    for number in 0..3000 {
        let time = if number % 20 == 19 { "soon" } else { "2026-01-31" };
        log += &format!(
            "\"insert into u (a) select a\nfrom t -- {}\",1,{time}\n",
            "\"\"padding\"\" ".repeat(80)
        );
    }
    let packed = zstd::encode_all(log.as_bytes(), 1).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("in/log.csv.zst", &packed).write("in/server.log", "plain");
    let run = sandbox.run("import queries in -o out --dialect postgres").exits(1);
    assert_eq!(
        run.counts(["rows", "used", "rejected", "omittedFindings", "otherFiles"]),
        [3000, 2850, 150, 50, 1]
    );
    let lines: Vec<_> = (1..=100).map(|number| (40 * number).to_string()).collect();
    assert_eq!(run.members("finding", "line"), lines);

    sandbox.write("cut.csv.zst", &packed[..packed.len() - 9]);
    let run =
        sandbox.run("import queries cut.csv.zst -o cut --dialect postgres").says("zstd data is cut off");
    assert!((1..2850).contains(&run.counts(["used"])[0]));
}
