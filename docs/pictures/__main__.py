"""Takes the pictures of the README, the manual and the staff handbook from a fresh demo."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from .demo import ROOT, serving
from .scenes import HANDBOOK, MANUAL
from .screens import Studio

FOLDERS = {"docs/images": MANUAL, "docs/handbook/images": HANDBOOK}
WITH_PHOTOS = ("shop",)
SCENES = {ROOT / folder / f"{name}.png": scene for folder, scenes in FOLDERS.items() for name, scene in scenes.items()}


def save(picture: Image.Image, path: Path) -> None:
    # An octree keeps the colours of small badges, which the default method gives up for more shades of grey.
    plain = picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    (picture if path.stem in WITH_PHOTOS else plain).save(path, optimize=True)
    print(f"{path.relative_to(ROOT)}  {path.stat().st_size // 1024} KB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m docs.pictures", description=__doc__)
    parser.add_argument("names", nargs="*", help="only these pictures, such as `batch`")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the demo there, for a quicker next run")
    options = parser.parse_args()
    if unknown := set(options.names) - {path.stem for path in SCENES}:
        parser.error(f"no such picture: {', '.join(sorted(unknown))}")
    if options.keep and any(options.keep.glob("*")) and not (options.keep / "demo_password").exists():
        parser.error(f"{options.keep} holds something other than a demo")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")

    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-lcd-text", "--lang=zh-CN"]
        )
        print("Starting the demo. A new one takes a few minutes.", flush=True)
        with serving((options.keep or Path(temporary)).resolve()) as demo:
            studio = Studio(browser, demo)
            for path, scene in SCENES.items():
                if not options.names or path.stem in options.names:
                    save(scene(studio), path)
            browser.close()


if __name__ == "__main__":
    main()
