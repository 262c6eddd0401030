//! Messages captured from real queue managers must read as IBM's Python client reads them.
//! The captures and the client are both in IBM's kit, and `.ci/bindings` runs these tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use mqi::headers::{Header, Headers};
use mqi::pcf::{Operator, Parameter, Parameters, Pcf, Value};
use mqi::{Encoding, Format, Layout};

/// Prints what IBM's client reads from a file, one value to a line.
const IBM_READER: &str = r#"
import sys
from importlib.metadata import version
from unittest.mock import MagicMock

# The client's C half needs an MQ library, and takes no part in parsing.
absent = MagicMock(__version__=version('ibmmq'), __cmdlevel__=0, __mqbuild__='', __strucversions__=MagicMock())
sys.modules['ibmmqc'] = sys.modules['ibmmq.ibmmqc'] = absent
import ibmmq

def text(field):
    return field.split(b'\0')[0].decode().rstrip(' ')

def show(parameters, path):
    for id, value in parameters.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            for index, group in enumerate(value):
                show(group, f'{path}{id}[{index}].')
        else:
            values = value if isinstance(value, (list, tuple)) else [value]
            print(f'{path}{id}', *(text(v) if isinstance(v, bytes) else v for v in values))

kind, path = sys.argv[1:]
data = open(path, 'rb').read()
if kind == 'pcf':
    parameters, h = ibmmq.PCFExecute.unpack(data)
    print('header', h.Type, h.Command, h.MsgSeqNumber, h.Control, h.CompCode, h.Reason)
    show(parameters, '')
else:
    while data.startswith(b'RFH '):
        h = ibmmq.RFH2()
        h.unpack(data)
        print('header', h.Encoding, h.CodedCharSetId, text(h.Format), h.Flags, h.NameValueCCSID)
        for name in h.get_folders():
            print(name, text(h[name]))
        data = data[h.StrucLength:]
    print('body', list(data))
"#;

#[test]
#[ignore = "needs IBM's kit: run .ci/bindings"]
fn rfh2_captures_read_as_in_ibms_client() {
    for name in ["single_rfh2.dat", "multiple_rfh2.dat"] {
        let bytes = fs::read(capture(name)).unwrap();
        let encoding = Encoding::BIG_ENDIAN;
        let mut headers = Headers::new(Layout { encoding, ..Layout::native(Format::RFH2) }, &bytes);
        let (mut lines, mut rewritten) = (Vec::new(), Vec::new());
        for header in &mut headers {
            let Ok(Header::Rfh2(header)) = header else { panic!("{name}: {header:?}") };
            let Layout { format, ccsid, encoding: next } = header.data;
            lines.push(format!(
                "header {} {} {format} {} {}",
                next.0, ccsid.0, header.flags, header.folder_ccsid.0
            ));
            for folder in ["psc", "testFolder", "mcd"] {
                lines.extend(header.folder(folder).map(|xml| format!("{folder} {xml}")));
            }
            rewritten.extend(header.encode(encoding).unwrap());
        }
        let (_, body) = headers.remaining();
        lines.push(format!("body {body:?}"));
        assert_eq!(lines, read_by_ibm("rfh2", &capture(name)), "{name}");
        assert_eq!([&rewritten, body].concat(), bytes, "{name} is not written as it was read");
    }
}

#[test]
#[ignore = "needs IBM's kit: run .ci/bindings"]
fn pcf_captures_read_as_in_ibms_client() {
    for name in ["pcf_with_cfif.dat", "pcf_with_cfsf.dat", "statistics_q.dat"] {
        assert_pcf_reads_the_same(&capture(name));
    }
}

/// The captures lack some types, and say nothing of what we write.
#[test]
#[ignore = "needs IBM's kit: run .ci/bindings"]
fn ibms_client_reads_every_type_of_parameter_that_we_write() {
    let pcf = Pcf::command(13)
        .with(Parameter::int(1, -7))
        .with(Parameter::int64(2, 1 << 40))
        .with(Parameter::ints(3, [8, 9]))
        .with(Parameter::int64s(4, [-1 << 33, 5]))
        .with(Parameter::text(5, "Zürich"))
        .with(Parameter::texts(6, ["A", "BCDE"]))
        .with(Parameter::bytes(7, "bytes"))
        .with(Parameter::int_filter(8, Operator::GREATER, 10))
        .with(Parameter::text_filter(9, Operator::LIKE, "test*"))
        .with(Parameter::bytes_filter(10, Operator::EQUAL, "key"))
        .with(Parameter::group(11, [Parameter::int(12, 1)]));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("every_type.pcf");
    fs::write(&file, pcf.encode(Encoding::LITTLE_ENDIAN).unwrap()).unwrap();
    assert_pcf_reads_the_same(&file);
}

fn assert_pcf_reads_the_same(file: &Path) {
    let pcf = Pcf::parse(&fs::read(file).unwrap(), Encoding::LITTLE_ENDIAN).unwrap();
    let header =
        [pcf.kind(), pcf.code(), pcf.sequence(), pcf.is_last().into(), pcf.completion(), pcf.reason().0];
    let mut lines = vec![format!("header {}", words(&header))];
    describe(&pcf, "", &mut lines);
    assert_eq!(lines, read_by_ibm("pcf", file), "{}", file.display());
}

fn describe(parameters: &Parameters, path: &str, lines: &mut Vec<String>) {
    for (position, parameter) in parameters.iter().enumerate() {
        let id = parameter.id;
        let value = match &parameter.value {
            Value::Group(members) => {
                let index = parameters.iter().take(position).filter(|earlier| earlier.id == id).count();
                describe(members, &format!("{path}{id}[{index}]."), lines);
                continue;
            }
            Value::Int(_) | Value::Ints(_) => words(parameters.ints(id).unwrap()),
            Value::Int64(_) | Value::Int64s(_) => words(parameters.int64s(id).unwrap()),
            // IBM's client loses a string of exactly one byte. The captures have one, a wildcard.
            Value::Text(text) if text.as_bytes().len() == 1 => {
                assert_eq!(text.as_str(), Some("*"));
                String::new()
            }
            Value::Text(_) | Value::Texts(_) => words(&parameters.texts(id).unwrap()),
            Value::IntFilter(operator, value) => format!("{} {value}", operator.0),
            Value::TextFilter(operator, value) => format!("{} {}", operator.0, value.as_str().unwrap()),
            Value::Bytes(bytes) => bytes.escape_ascii().to_string(),
            Value::BytesFilter(operator, bytes) => format!("{} {}", operator.0, bytes.escape_ascii()),
            other => panic!("{other:?} is of a new type"),
        };
        lines.push(format!("{path}{id} {value}"));
    }
}

fn words(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn read_by_ibm(kind: &str, capture: &Path) -> Vec<String> {
    let mut python = Command::new(kit().join("venv/bin/python"));
    let output = python.args(["-X", "utf8", "-c", IBM_READER, kind]).arg(capture).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

fn capture(name: &str) -> PathBuf {
    kit().join("python-src/code/tests/messages").join(name)
}

fn kit() -> PathBuf {
    env::var_os("MQI_IBM_KIT").expect("MQI_IBM_KIT is the folder that .ci/ibm-kit prints").into()
}
