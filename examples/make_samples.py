"""Write four short, fictional papers as PDFs: `python examples/make_samples.py FOLDER`.

They cite one another, and one is a scan with no text layer. Nothing in them is true.
"""

import sys
from pathlib import Path

import pymupdf

NOTICE = "Fictional sample paper, written for the pincite demo"
STYLE = """
* { font-family: serif; font-size: 10pt; }
h1 { font-size: 17pt; margin: 0 0 6pt; }
h2 { font-size: 12pt; margin: 10pt 0 4pt; }
p { margin: 0 0 7pt; text-align: justify; }
sup, sub { font-size: 7pt; }
table { border-collapse: collapse; margin-bottom: 10pt; }
td { font-size: 9pt; padding: 2pt 14pt 2pt 2pt; border-top: 0.5pt solid black; border-bottom: 0.5pt solid black; }
"""

FIELD_NOTES = "Example A. Field notes on a shining moss. Annals of Imaginary Botany, 1974."
SALT = "Sample B, Specimen C. Salt dims the glow of lantern moss. Annals of Imaginary Botany, 2021."
ENZYME = "Specimen C, Placeholder D. The enzyme LMX-2 makes lantern moss glow. Annals of Imaginary Botany, 2023."

# By file name: the title, the authors, the year and the text.
PAPERS = {
    "field-notes-scan": (
        "Field notes on a shining moss",
        "Ada Example",
        1974,
        """<h2>Introduction</h2>
        <p>The moss was first seen to shine by a lighthouse keeper, who took the green light on the north
        wall for a reflection of his own lamp. It went on shining when the lamp was out.</p>
        <h2>Results</h2>
        <p>We watched twelve patches for one winter. Those that faced the sea were always the faintest,
        and after a storm they stayed dark for three nights. We suggest the name lantern moss.</p>""",
    ),
    "salt": (
        "Salt dims the glow of lantern moss",
        "Ben Sample, Cora Specimen",
        2021,
        f"""<h2>Abstract</h2>
        <p>Lantern moss glows less near the sea. We sprayed cultures with salt water and found that the glow
        fell in step with the dose, and came back within a week of rinsing.</p>
        <h2>1 Introduction</h2>
        <p>Example noticed that patches facing the sea are the faintest [1]. Wind, cold and salt could each
        explain this. Here we test salt alone.</p>
        <h2>2 Methods</h2>
        <p>We grew 48 cultures at 12 °C in air with 420 ppm CO<sub>2</sub>, sprayed each once with sodium
        chloride, and counted photons for one hour after dusk.</p>
        <h2>3 Results</h2>
        <p>Untreated moss gave 3.1 × 10<sup>5</sup> photons a second. At the strength of sea water, salt cut
        the glow by 82%, as Table 1 shows. No culture died.</p>
        <p><b>Table 1.</b> Glow after one spray of salt.</p>
        <table><tr><td>Salt (g/L)</td><td>Cultures</td><td>Glow (% of control)</td></tr>
        <tr><td>0</td><td>16</td><td>100</td></tr><tr><td>10</td><td>16</td><td>61</td></tr>
        <tr><td>35</td><td>16</td><td>18</td></tr></table>
        <h2>References</h2><p>[1] {FIELD_NOTES}</p>""",
    ),
    "enzyme": (
        "The enzyme LMX-2 makes lantern moss glow",
        "Cora Specimen, Dev Placeholder",
        2023,
        f"""<h2>Abstract</h2>
        <p>Two related enzymes are abundant in lantern moss. Only one of them, LMX-2, gives light.</p>
        <h2>1 Introduction</h2>
        <p>The glow has been known for fifty years [1], and salt is known to dim it [2], but its source has
        not been identified.</p>
        <h2>2 Results</h2>
        <p>Moss without LMX-2 was entirely dark. Chloride ions bound the purified enzyme and halved its rate
        at 0.2 M, which would account for the effect of sea spray.</p>
        <p>Moss without LMX-6 glowed as brightly as the wild type, but grew more slowly.</p>
        <h2>References</h2><p>[1] {FIELD_NOTES}</p><p>[2] {SALT}</p>""",
    ),
    "footpaths": (
        "Lighting footpaths with lantern moss",
        "Dev Placeholder, Ben Sample",
        2025,
        f"""<h2>Abstract</h2>
        <p>We lined 400 m of footpath with moss that makes extra LMX-2. Walkers could follow it on moonless
        nights, at a tenth of the cost of electric lamps.</p>
        <h2>1 Results</h2>
        <p>The planting cost $19,600 and needed no power. Doubling the enzyme [2] made the moss 1.7 times as
        bright as the wild type.</p>
        <h2>2 Limitations</h2>
        <p>The path went dark for nine days after the council spread grit in January, as earlier work on salt
        predicts [1]. We did not test any other climate.</p>
        <h2>References</h2><p>[1] {SALT}</p><p>[2] {ENZYME}</p>""",
    ),
}


def typeset(title: str, authors: str, year: int, body: str) -> pymupdf.Document:
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((72, 40), f"{NOTICE}. Annals of Imaginary Botany, © {year}", fontsize=8)
    page.insert_htmlbox((72, 80, 523, 780), f"<h1>{title}</h1><p>{authors}</p>{body}", css=STYLE)
    page.insert_text((295, 810), "1", fontsize=9)
    document.subset_fonts()
    return document


def scanned(document: pymupdf.Document) -> pymupdf.Document:
    scan = pymupdf.open()
    page = scan.new_page()
    page.insert_image(page.rect, pixmap=document[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY))
    return scan


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, paper in PAPERS.items():
        document = scanned(typeset(*paper)) if name.endswith("-scan") else typeset(*paper)
        document.save(folder / f"{name}.pdf", garbage=3, deflate=True, no_new_id=True)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
