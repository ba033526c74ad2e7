"""Every example in the manual is run, with the bundled models, on a slab of the sample.

Those that install, build, measure or train the networks take minutes or hours. Of them it is checked that
what they name exists, and that the command takes their options.
"""

import importlib.util
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import nibabel
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from msviewer.bundled import MODELS, SAMPLE_SCAN
from msviewer.cli import main
from tests.training.pictures import write_classes
from tests.writers import write_dicom_series, write_nifti

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What would take a download or an hour, and what stands for any value.
QUICKER = {"vgg16-woa": "texture", "METHOD": "texture", "../shared/classes": "DATA"}
CHECKED_BY_PACKAGING = ("python3 -m venv", "tar ", "~/")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if examples(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples call their inputs."""
    root = tmp_path_factory.mktemp("manual")
    slab = nibabel.load(SAMPLE_SCAN).slicer[16:176, 24:232, 18:32]
    voxels = np.asarray(slab.dataobj)
    for name in ("scan.nii.gz", "folder/flair.nii.gz", "patients/a/flair.nii.gz"):
        write_nifti(root / name, voxels, slab.affine)
    Image.fromarray((255 * (voxels[..., 6].T / voxels.max())).astype(np.uint8)).save(root / "slice.png")
    write_dicom_series(root / "prior", voxels, slab.affine, StudyDate="20230131")
    write_dicom_series(root / "study", voxels, slab.affine)
    for original, copies in (("prior", ["prior-study"]), ("study", ["current", "current-study", "archive"])):
        for copy in copies:
            shutil.copytree(root / original, root / copy)
    for visit in ("prior", "study"):
        shutil.copytree(root / visit, root / "visits" / visit)
    shutil.make_archive(root / "study", "zip", root / "study")
    write_classes(root / "DATA", {"fine": 0.5, "coarse": 3})
    write_classes(root / "MS-set", {"MS axial": 0.5, "Control axial": 3})
    (root / "scans.csv").touch()
    return root


@pytest.fixture
def workplace(qapp, files, tmp_path, monkeypatch):
    """A fresh copy of the inputs. All pages share a cache, so that each scan is read once."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: files.with_name("manual-cache"))


def run_msviewer(arguments):
    arguments = [QUICKER.get(argument, argument) for argument in arguments]
    if "--out" in arguments:  # each example starts afresh
        out = arguments[arguments.index("--out") + 1]
        shutil.rmtree(out, ignore_errors=True)
    if arguments[0] in ("train", "evaluate"):
        if arguments[arguments.index("--method") + 1] == "lesion":
            main.get_command(None, arguments[0]).make_context(arguments[0], arguments[1:])
            shutil.copytree(MODELS / "lesion", out)
            return
        arguments += ["--folds", "2"]
        if "composite" in arguments:
            arguments += ["--hidden", "2", "--keep", "10"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (result.exit_code, bool(result.stdout)) == (0, True), result.output
    assert "--out" not in arguments or any(Path(out).iterdir())


@pages_with("sh")
def test_shell_examples(workplace, page):
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    for line in filter(None, lines):
        match shlex.split(line, comments=True):
            case ["msviewer", "pacs", name, *arguments]:
                main.get_command(None, "pacs").commands[name].make_context(name, arguments)
            case ["msviewer", "analyze", "fetched", *_]:
                pass  # with the `pacs` lines around it, tests/pacs runs it against an archive of its own
            case ["msviewer", *arguments]:
                run_msviewer(arguments)
            case ["make", target, *_]:
                assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE), line
            case ["python", "-m", module, *_]:
                assert importlib.util.find_spec(module), line
            case ["python", script, *_]:
                assert (ROOT / script).is_file(), line
            case words:
                assert not words or line.startswith(CHECKED_BY_PACKAGING), f"No test runs this: {line}"


@pages_with("python")
def test_python_examples(workplace, page):
    labels = np.arange(40) % 2
    features = np.random.default_rng(0).normal(size=(40, 3)) + 2 * labels[:, None]
    names = {"X": features, "y": labels, "patients": np.arange(40) // 4, "new": features[:3]}
    for example in examples(page, "python"):
        exec(compile(example, page.name, "exec"), names)


def test_no_example_is_in_a_language_that_is_not_run():
    fences = {
        word for page in PAGES for word in re.findall(r"^ *```(\w+)", page.read_text("utf-8"), re.MULTILINE)
    }
    assert fences <= {"sh", "python", "csv", "json", "text"}


def test_the_public_names_exist():
    rows = re.findall(
        r"^\| `(msviewer[\w.]*)` \| (.*?) \|", (ROOT / "docs/python.md").read_text("utf-8"), re.MULTILINE
    )
    assert len(rows) > 10
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert pkgutil.resolve_name(f"{module}:{name}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
