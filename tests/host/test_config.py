import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError
from support.paths import ROOT

from ss.host.config import DEFAULT_MODEL, Config, McpConfig, ModelConfig, Withheld, data_home, load_config
from ss.lang.diagnostics import Refused

SERVER = '[llm]\nmodel = "big"\nbase_url = "http://localhost:1/v1"\n'


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STRUSKY_CONFIG_HOME", str(tmp_path / "user"))


def load(text):
    Path("config.toml").write_bytes(text.encode())
    return load_config(None, None)


def test_search_order():
    program = Path("job/main.ss")
    assert load_config(None, program) == Config()
    for place in map(Path, ["user/config.toml", "job/config.toml", "config.toml"]):
        place.parent.mkdir(exist_ok=True)
        place.write_text("")
        assert load_config(None, program).path.absolute() == place.absolute()
    assert load_config(Path("job/config.toml"), program).path == Path("job/config.toml")
    with pytest.raises(Refused, match="does not exist"):
        load_config(Path("missing.toml"), program)


def test_a_version_1_file_still_reads():
    config = load_config(ROOT / "tests/fixtures/config-v1.toml", None)
    assert config.inference == ModelConfig(
        model="big",
        base_url="http://localhost:8080/v1",
        api_key="fixture-secret",
        timeout=60,
        retries=2,
        max_tokens=500,
        temperature=0.2,
    )
    assert config.decoder == ModelConfig(model=DEFAULT_MODEL, timeout=60, retries=2, context=4096)
    assert config.models == {
        "fast": ModelConfig(model="small", base_url="http://localhost:11434/v1", api_key="", timeout=60, retries=2)
    }
    assert config.web.searxng_url == "http://localhost:8888"
    assert "fixture-secret" not in repr(config)


def test_a_key_is_inherited_only_on_the_same_server(monkeypatch):
    monkeypatch.setenv("KEY", "secret\n")
    config = load(
        SERVER + 'api_key = "${KEY}"\n[decoder]\nbase_url = "http://localhost:1/v1/"\n'
        '[inference]\nbase_url = "http://localhost:2/v1"\n[models.a]\nmodel = "small"'
    )
    assert [each.api_key for each in (config.decoder, config.inference, config.models["a"])] == ["secret", "", "secret"]


def test_a_file_saved_on_windows():
    assert load("\ufeff" + SERVER.replace("\n", "\r\n")).inference.model == "big"


def test_a_gguf_path_starts_at_the_config_file(tmp_path):
    Path("job").mkdir()
    Path("job/config.toml").write_text('[llm]\nmodel = "m.gguf"\n[decoder]\ntemperature = 0')
    assert load_config(None, Path("job/a.ss")).decoder.model == str(tmp_path / "job/m.gguf")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (SERVER + 'apikey = "hunter22"', 4, 'Did you mean "api_key"?'),
        (SERVER + "[inferance]", 4, 'Did you mean "inference"?'),
        (SERVER + "api_key = hunter22", 4, "not valid TOML"),
        (SERVER + 'api_key = "hunter22 x"', 4, "no key has"),
        (SERVER + 'api_key = "your-key"', 4, "placeholder"),
        (SERVER + 'api_key = "$MY_KEY"', 4, "braces"),
        (SERVER + 'api_key = "${STRUSKY_UNSET}"', 4, "STRUSKY_UNSET, which is not set"),
        (SERVER + '[decoder]\ntimeout = "5"', 5, "must be a number"),
        (SERVER + "retries = true", 4, "whole number"),
        (SERVER + '[models]\nfast = "x"', 5, "[models.fast]"),
        ('api_key = "hunter22"', 1, "Put the line [llm] above it"),
        ('[llm]\nmodel = "gpt-4o"', 2, "which server"),
        ('[llm]\nbase_url = "http://localhost:1"', 1, "not the name of a model"),
        ('[llm]\nmodel = "a"\nbase_url = "localhost:11434"', 3, "not a web address"),
        ('[llm]\nmodel = "a"\nbase_url = "http://me:hunter22@localhost"', 3, "password"),
        ("version = 2\n[new]", 1, "newer Strusky"),
    ],
)
def test_mistakes_name_their_line_and_never_the_key(text, line, words):
    with pytest.raises(Refused) as caught:
        load(text)
    (found,) = caught.value.diagnostics
    assert str(found.span) == f"config.toml:{line}"
    assert words in str(found) and found.hint
    assert "hunter22" not in repr(caught.value)


def test_mistakes_are_reported_together_and_in_order():
    with pytest.raises(Refused) as caught:
        load('[web]\nsearxng_url = 1\n[llm]\ncontext = 1\ntimeout = nan\nzzz = 1\n[mcp]\nread_only = ["a", 2]\nzzz = 1')
    assert [(each.span.line, each.title) for each in caught.value.diagnostics] == [
        (6, 'There is no setting "zzz" in [llm].'),
        (4, "context in [llm] must be a whole number from 256 to 1,000,000."),
        (5, "timeout in [llm] must be a number from 0.01 to 86,400."),
        (9, 'There is no setting "zzz" in [mcp].'),
        (2, "searxng_url in [web] must be text."),
        (8, "read_only in [mcp] must be a list of tools."),
    ]


def test_values_keep_their_types_and_can_be_hashed():
    config = load('[llm]\ntimeout = 60\n[mcp]\nread_only = ["git.*"]')
    assert repr(config.inference.timeout) == "60"
    assert {config.inference, config.mcp} == {ModelConfig(timeout=60), McpConfig(read_only=("git.*",))}


def test_a_config_cannot_be_changed():
    for config in (Config(), load("[inputs]\na = 1\n[models.a]\nretries = 1")):
        for table, name in ((config, "from_folder"), (config.inference, "retries"), (config.mcp, "call_timeout")):
            with pytest.raises(ValidationError, match="frozen"):
                setattr(table, name, 1)
        for mapping in (config.inputs, config.models, config.sites):
            with pytest.raises(TypeError):
                mapping["b"] = 2


def test_a_config_shares_nothing_that_can_change():
    given = {"a": 1}
    config = Config(inputs=given)
    given["b"] = 2
    Withheld().sites.add("https://a.test")
    assert (config.inputs, Config().inputs, Withheld().sites) == ({"a": 1}, {}, set())


@pytest.mark.parametrize("wrong", [{"retrys": 1}, {"retries": -1}, {"retries": True}, {"api_key": ["sesame"]}])
def test_settings_are_validated_when_built_or_copied(wrong):
    for build in (ModelConfig, ModelConfig().but):
        with pytest.raises(ValidationError) as error:
            build(**wrong)
        assert "sesame" not in str(error.value)


def test_a_variable_is_filled_in_only_once(monkeypatch):
    monkeypatch.setenv("ODD_KEY", "a${HOME}")
    assert (
        load('[llm]\nmodel = "m"\nbase_url = "http://a.test"\napi_key = "${ODD_KEY}"').decoder.but().api_key
        == "a${HOME}"
    )


@pytest.mark.parametrize("table", ["llm", "web"])
def test_a_file_cannot_set_which_variables_it_uses(table):
    with pytest.raises(Refused, match='no setting "variables"'):
        load(f"[{table}]\nvariables = []")


def test_the_example_needs_only_a_key():
    example = (ROOT / "config.toml.example").read_text()
    with pytest.raises(Refused, match="placeholder"):
        load(example)
    assert load(example.replace("your-key", "abc")).inference.model == "gpt-4o"


def test_data_home(monkeypatch, tmp_path):
    monkeypatch.setenv("STRUSKY_HOME", str(tmp_path))
    assert data_home() == tmp_path


def test_building_models_imports_no_client():
    code = (
        "import sys; from ss.host.config import *; from ss.models.pool import Models\n"
        "m = Models(Config(decoder=ModelConfig(model='a', base_url='http://localhost:1')), print)\n"
        "m.decoder(); m.inference(None)\n"
        "print([name for name in ('openai', 'xllamacpp', 'numpy', 'httpx2') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
