"""The settings in pincite.toml. docs/settings.md is generated from these declarations."""

from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, HttpUrl, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from pincite.schemas.works import Service

FORMAT = 1

Egress = Literal["off", "named", "scholarly"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(Section):
    path: str | None = Field(None, min_length=1)
    attachments: str | None = None  # where a library's linked files are
    id: str | None = Field(None, min_length=1)
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    query: str | None = Field(None, min_length=1)
    service: Service | None = None
    cap: int = Field(50, ge=1, le=10_000)
    tags: list[str] = []

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.path, self.id, self.query))) != 1 or bool(self.query) != bool(self.service):
            raise ValueError("give a path, an id, or a query with its service")
        return self


class EncoderSettings(Section):
    model: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Any sentence-transformers model, by name or as the absolute path of a folder.",
    )
    query_prefix: str | None = Field(None, description="Put before each query. Unset: the model's own.")
    document_prefix: str | None = Field(None, description="Put before each chunk. Unset: the model's own.")
    chunk_tokens: int = Field(
        256, ge=32, description="Tokens in a chunk at most. The model's window applies if it is smaller."
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = Field(
        "auto", description="Where chunks are embedded. `auto` takes a GPU if there is one."
    )


class SearchSettings(Section):
    fusion: Literal["scores", "ranks"] = Field(
        "scores", description="How hybrid search joins its two lists. `ranks` is reciprocal rank fusion."
    )
    rerank: bool = Field(True, description="Whether hybrid search ends with the reranker.")
    reranker: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description="Any sentence-transformers cross-encoder, by name or as the absolute path of a folder.",
    )
    rerank_depth: int = Field(20, ge=1, le=200, description="How many passages the reranker reads.")
    per_paper: int = Field(3, ge=1, description="How many of every ten hits may come from one paper.")


class EvaluationSettings(Section):
    questions: str | None = Field(
        None, description="A CSV or JSON Lines file of your own questions. Every build is then gated on them."
    )
    beir: list[str] = Field([], description="BEIR sets for `pincite eval`, by folder or name.")
    split: str = Field("test", description="Which of a BEIR set's qrels to use.")
    qasper: list[str] = Field([], description="QASPER files for `pincite eval`.")
    pairs: list[str] = Field([], description="Folders of NAME.pdf with NAME.xml in JATS, for `pincite eval`.")
    ncg: list[str] = Field([], description="NLPContributionGraph archives for `pincite eval`.")
    answers: bool = Field(False, description="Also measure `ask` on public sets, and any model in `ask.chat`.")
    limit: int | None = Field(None, gt=0, description="Use only this many of a public set's questions or papers.")


class ParseSettings(Section):
    engine: Literal["pincite", "docling", "docling-native"] = Field(
        "pincite", description="What works out a PDF's layout. The other two need the `docling` extra."
    )
    ocr_figures: bool = Field(False, description="Also read the labels inside raster figures, by OCR.")


class Endpoint(Section):
    """A model behind an OpenAI-compatible API. Nothing is sent anywhere unless `url` is set."""

    url: HttpUrl | None = Field(None, description="The API's base, such as `http://127.0.0.1:11434/v1`.")
    model: str = Field("", description="The model's name there.")
    key_variable: str | None = Field(None, description="The environment variable that holds the API key.")
    seconds: float = Field(100, gt=0, description="How long to wait for a reply.")
    remote: bool = Field(False, description="Must be true before papers' text goes to another machine.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.url) != bool(self.model):
            raise ValueError("give both url and model")
        return self


class ChatEndpoint(Endpoint):
    context_tokens: int = Field(4096, ge=1024, description="The window that the server gives the model.")
    reply_tokens: int = Field(800, ge=1, description="A reply that needs more is a failure.")
    usd_per_million_in: float | None = Field(None, ge=0, description="The price of prompt tokens. Unset: unknown.")
    usd_per_million_out: float | None = Field(None, ge=0, description="The price of the reply's tokens.")

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.reply_tokens > self.context_tokens - 700:
            raise ValueError("context_tokens must exceed reply_tokens by 700 or more")
        return self


class _Budgeted(Section):
    chat: ChatEndpoint = ChatEndpoint()
    budget_tokens: int | None = Field(None, gt=0, description="For one build. A model needs this or `budget_usd`.")
    budget_usd: float | None = Field(None, ge=0, description="It needs both of the prices.")

    @model_validator(mode="after")
    def _can_be_enforced(self) -> Self:
        if self.chat.url and self.budget_tokens is None and self.budget_usd is None:
            raise ValueError("a language model needs a budget: set budget_tokens or budget_usd")
        if self.budget_usd is not None and None in (self.chat.usd_per_million_in, self.chat.usd_per_million_out):
            raise ValueError("budget_usd needs chat.usd_per_million_in and chat.usd_per_million_out")
        return self


class ClaimsSettings(_Budgeted):
    parallel: int = Field(4, ge=1, le=64, description="How many sections the model is given at once.")


class AskSettings(_Budgeted):
    budget_tokens: int | None = Field(100_000, gt=0, description="For one question.")
    budget_seconds: float = Field(300, gt=0, description="For one question.")


class ScreenSettings(Section):
    hold_at: float = Field(0.5, ge=0.25, le=1, description="Unseen text with this score holds its document.")
    flag_at: float = Field(0.5, ge=0.25, le=1, description="A visible span with this score is flagged.")
    classifier: str | None = Field(
        None, description="A text classifier, by name or folder, for a second look at uncertain text."
    )
    classifier_label: str = Field("INJECTION", description="The classifier's label for an instruction.")
    chat: Endpoint = Endpoint()

    @model_validator(mode="after")
    def _has_one_judge(self) -> Self:
        if self.classifier and self.chat.url:
            raise ValueError("give a classifier or a chat endpoint, not both")
        return self


class ServiceAddresses(Section):
    arxiv: str = Field("https://export.arxiv.org", description="The base of arXiv's API and files, or of a mirror.")
    openalex: str = Field("https://api.openalex.org", description="Likewise for OpenAlex.")
    crossref: str = Field("https://api.crossref.org", description="For Crossref.")
    europepmc: str = Field("https://www.ebi.ac.uk/europepmc/webservices/rest", description="For Europe PMC.")
    pmc: str = Field("https://pmc-oa-opendata.s3.amazonaws.com", description="For PMC's open bucket.")
    ntrs: str = Field("https://ntrs.nasa.gov", description="For NASA's Technical Reports Server.")


class NetworkSettings(Section):
    egress: Egress = Field(
        "named",
        description="`off`: nothing leaves. `named`: only the identifiers, URLs and queries that you listed, and "
        "requests for models. `scholarly`: local papers and their references may be looked up too.",
    )
    email: str | None = Field(None, description="Sent to Crossref, which then allows more requests.")
    openalex_key_variable: str = Field(
        "OPENALEX_API_KEY", description="The environment variable that may hold an OpenAlex key."
    )
    download_seconds: float = Field(600, gt=0, description="A download that takes longer is given up.")
    recheck_hours: float = Field(
        20,
        ge=0,
        description="How long until a paper is checked for retraction again. One that had no open copy "
        "is sought again after as long, and then at doubling gaps of up to a month.",
    )
    discard_downloads: bool = Field(
        False, description="Delete each downloaded file once it is read. Its page images are then not available."
    )
    services: ServiceAddresses = ServiceAddresses()


class RefreshSettings(Section):
    cron: str | None = Field(
        None, pattern=r"^\s*(@\w+|\S+(\s+\S+){4})\s*$", description="When `pincite ui` builds, such as `0 3 * * *`."
    )
    timezone: ZoneInfo | None = Field(None, description="For `cron`, such as `Europe/Berlin`. Unset: this machine's.")
    watch: bool = Field(False, description="Whether `pincite ui` builds when a local source changes.")
    watch_seconds: int = Field(30, ge=1, description="How often it looks. It builds once two looks agree.")


class ExportSettings(Section):
    file: str = Field("corpus.pincite", description="What the `bundle` asset writes.")
    format: Literal["bundle", "parquet", "csv"] = Field("bundle", description="The last two write a folder of tables.")
    tags: list[str] = Field([], description="Only papers with all of these.")
    first_year: int | None = Field(None, description="Only papers from this year on.")
    last_year: int | None = Field(None, description="Only papers up to this year.")
    open_only: bool = Field(False, description="Only files with a Creative Commons or public-domain licence.")
    sources: bool = Field(False, description="Include the papers' own files, for page images.")
    unpublished: Literal["include", "exclude"] | None = Field(
        None, description="What to do with papers that may be drafts. Unset: list them and stop."
    )


class Limits(Section):
    file_mb: float = Field(1000, gt=0, description="A larger file is refused unread.")
    pages: int = Field(5000, gt=0, description="A document with more pages is refused unread.")
    seconds: float = Field(
        120, gt=0, description="A document fails when one page, or one other step of work on it, takes longer."
    )
    memory_mb: int = Field(2000, gt=0, description="A worker that grows past this while reading is stopped.")


class BuildSettings(Section):
    workers: int | None = Field(None, gt=0, description="Unset: one for each core, as far as memory allows.")
    scheduler: str | None = Field(
        None, description="A Dask scheduler's address. Its workers then do the work on each document."
    )
    publish_every: float = Field(
        60,
        ge=0,
        description="A stage with more seconds than this to go publishes what it has, again after as many "
        "seconds, and then at doubling gaps.",
    )
    keep_unused_days: float = Field(30, ge=0, description="How long unused blobs and cached work stay.")


def _path_alone(source: Any) -> Any:
    return {"path": source} if isinstance(source, str) else source


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PINCITE_", env_nested_delimiter="__", frozen=True)

    format: int = Field(FORMAT, description="The version of the corpus folder's layout.")
    sources: list[Annotated[Source, BeforeValidator(_path_alone)]] = Field(
        [],
        description="Each is a path, `{path, attachments}`, `{id, sha256}` or `{query, service, cap}`, "
        "and any table may have `tags`. A relative path starts at the corpus folder.",
    )
    exclude: list[str] = Field(
        [], description="Files, folders, records and identifiers within the sources to leave out."
    )
    encoder: EncoderSettings = EncoderSettings()
    search: SearchSettings = SearchSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    parse: ParseSettings = ParseSettings()
    vision: Endpoint = Endpoint()
    screen: ScreenSettings = ScreenSettings()
    claims: ClaimsSettings = ClaimsSettings()
    ask: AskSettings = AskSettings()
    network: NetworkSettings = NetworkSettings()
    refresh: RefreshSettings = RefreshSettings()
    export: ExportSettings = ExportSettings()
    limits: Limits = Limits()
    build: BuildSettings = BuildSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The environment overrides the file, whose values arrive as arguments."""
        return env_settings, init_settings


def describe(error: ValidationError) -> str:
    """Pydantic's complaints on one line, without the values, which may be private."""
    problems = [(".".join(map(str, problem["loc"])), problem["type"], problem["msg"]) for problem in error.errors()]
    return "; ".join(
        f"{place} is not a known name" if kind == "extra_forbidden" else f"{place}: {message}".lstrip(": ")
        for place, kind, message in problems
    )
