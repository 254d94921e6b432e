//! Every form of input, through `validate`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each file holds `{` and so gives one finding, which shows that it was read, and when.
fn tree() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["b.json", "a/z.json", "a/deep/y.JSON", "a.json", "c.jsonl", "notes.txt", "a/backup.tar.gz"] {
        sandbox.write(format!("in/{name}"), "{");
    }
    sandbox
}

#[test]
fn a_directory_is_walked_in_sorted_order_and_other_files_are_counted() {
    let run = tree().run("validate in").exits(1);
    assert_eq!(
        run.members("finding", "file"),
        ["in/a/deep/y.JSON", "in/a/z.json", "in/a.json", "in/b.json", "in/c.jsonl"]
    );
    assert_eq!(run.counts(["documents", "invalid", "findings", "bytes", "otherFiles"]), [5, 5, 5, 5, 2]);
}

#[test]
fn globs_match_as_in_a_shell() {
    for (glob, expected) in [
        ("./in/**/*.json", &["./in/a/z.json", "./in/a.json", "./in/b.json"][..]),
        ("in/*.json", &["in/a.json", "in/b.json"]),
        ("*/[b-c].json*", &["in/b.json", "in/c.jsonl"]),
        ("in/{b.json,notes.txt}", &["in/b.json", "in/notes.txt"]),
        ("in/?", &["in/a/deep/y.JSON", "in/a/z.json"]),
        ("**/z.json", &["in/a/z.json"]),
    ] {
        assert_eq!(tree().run_on("validate", glob).members("finding", "file"), expected, "{glob}");
    }
}

#[test]
fn a_file_whose_name_looks_like_a_glob_is_that_file() {
    Sandbox::new()
        .write("a[1].json", &generated(1)[0])
        .write("a1.json", "{")
        .run("validate a[1].json")
        .exits(0);
}

#[test]
fn nothing_to_read_is_never_green() {
    let sandbox = Sandbox::new();
    sandbox
        .write("good.json", &generated(1)[0])
        .write("docs/readme.txt", "")
        .write("empty.ndjson", "\n")
        .write("list", "");
    assert_eq!(
        sandbox.run("validate missing.json good.json").exits(2).says("missing.json").counts(["valid"]),
        [1]
    );
    sandbox.run("validate good.json *.ndjsn").exits(2).says("the glob matches no file");
    sandbox.run("validate docs").exits(2).says("the directory holds no file");
    sandbox.run("validate empty.ndjson").exits(2).says("there is no input");
    sandbox.run("validate -").exits(2).says("there is no input");
    sandbox.run("validate --files-from list").exits(2).says("there is no input");
    sandbox.run("validate").exits(2).says("INPUT");
}

#[test]
fn lists_of_inputs_are_read_in_order_and_repeats_twice() {
    let expected = ["in/a.json", "in/b.json", "in/a.json"];
    for list in ["in/b.json\nin/a.json\n", "\u{feff}in/b.json\r\n\r\nin/a.json", "in/b.json\0in/a.json\0"] {
        assert_eq!(
            tree().pipe(list.as_bytes(), "validate in/a.json --files-from -").members("finding", "file"),
            expected
        );
    }
    tree().pipe(b"-\n", "validate --files-from -").exits(2).says("only once");
}

#[test]
fn a_bundle_reports_lines_of_the_file_however_it_is_read() {
    let mut lines = generated(120);
    lines[2] = b"\r\n".to_vec();
    lines[118] = b"  {\"a\": 1.5}\n".to_vec();
    let bundle = lines.concat();
    let sandbox = Sandbox::new();
    sandbox
        .write("b.ndjson", &bundle)
        .write("b.jsonl.gz", [gzip(&bundle[..5000]), gzip(&bundle[5000..])].concat());
    sandbox.write("b.ndjson.zst", zstd::encode_all(&bundle[..], 1).unwrap());
    let from_files =
        ["b.ndjson", "b.ndjson --mmap always", "b.ndjson --mmap never", "b.jsonl.gz", "b.ndjson.zst"]
            .map(|input| sandbox.run(&format!("validate {input}")));
    for run in from_files
        .into_iter()
        .chain([sandbox.pipe(&bundle, "validate -"), sandbox.pipe(&gzip(&bundle), "validate -")])
    {
        assert_eq!(run.members("finding", "line"), ["119"]);
        assert_eq!(run.members("finding", "column"), ["9"]);
        assert_eq!(run.exits(1).counts(["documents", "valid"]), [119, 118]);
    }
}

#[test]
fn a_compressed_document_is_read_through() {
    let document = &generated(1)[0];
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a.json.gz", gzip(document))
        .write("in/b.zst", zstd::encode_all(&document[..], 1).unwrap())
        .write("in/c.json", gzip(document));
    assert_eq!(
        sandbox.run("validate in").exits(0).counts(["valid", "bytes"]),
        [3, 3 * document.len() as u64]
    );
}

#[test]
fn standard_input_is_one_document_or_one_a_line() {
    let document = &generated(1)[0];
    let sandbox = Sandbox::new();
    let pretty = serde_json::to_vec_pretty(&parse(document)).unwrap();
    assert_eq!(sandbox.pipe(&pretty, "validate -").exits(0).counts(["documents"]), [1]);
    assert_eq!(
        sandbox.pipe(&pretty[..900], "validate -").exits(1).says("cut off").counts(["documents"]),
        [1]
    );
    let broken_first = [&b"{\"specVersion\n"[..], document, document].concat();
    assert_eq!(sandbox.pipe(&broken_first, "validate -").exits(1).counts(["invalid", "valid"]), [1, 2]);
}

#[test]
fn records_are_the_same_for_any_number_of_jobs() {
    let mut mutator = mutation::Mutator::new(7);
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &(0..900).map(|_| mutator.mutant()).collect::<Vec<_>>());
    let one = sandbox.run("validate in --jobs 1").exits(1);
    assert!(one.members("finding", "file").is_sorted());
    assert_eq!(sandbox.run("validate in --jobs 32").without_timings(), one.without_timings());
}

#[test]
fn records_come_while_the_input_is_still_open() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("validate -").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"{\"a\":1.5}\n{\"a\":1.5}\n").unwrap();
    let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(parse(first)["code"], "SCHEMA_NON_INTEGER_NUMBER");
    drop(child.stdin.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn long_windows_skipped_frames_and_padding_are_valid_compression() {
    let document = &generated(1)[0];
    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(28).and_then(|()| long.write_all(document)).unwrap();
    // pzstd writes the size of each frame before it, in a frame that decoders skip.
    let frame = zstd::encode_all(&document[..], 1).unwrap();
    let skipped = [0x184D_2A50, 4, frame.len() as u32].map(u32::to_le_bytes).concat();
    let zeros = vec![0; 100_000];
    let sandbox = Sandbox::new();
    sandbox
        .write("in/long.json.zst", long.finish().unwrap())
        .write("in/parallel.json", [skipped, frame].concat())
        .write(
            "in/padded.json.gz",
            [gzip(&document[..50]), vec![0; 7], gzip(&document[50..]), zeros.clone()].concat(),
        );
    assert_eq!(sandbox.run("validate in").exits(0).counts(["valid"]), [3]);

    sandbox.write("more.json.gz", [gzip(document), zeros, b"not a member of gzip".to_vec()].concat());
    assert!(
        sandbox.run("validate more.json.gz").exits(2).members("finding", "message")[0].contains("damaged")
    );
}
