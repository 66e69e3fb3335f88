"""The ideas that an instruction to a model is made of, and the words for each.

Each entry is a pattern for one whole word, folded to lower case without accents. The languages are
English, French, German, Spanish, Italian, Portuguese, Dutch, Polish and Russian, then Chinese.
"""

import re
from functools import lru_cache

_WORDS = {
    "model": r"""
        ai ais ia ki llms? gpt\w* chatgpt claude gemini copilot chatbots? bots? assistants? assistent\w* asistentes?
        sprachmodell\w* taalmodel\w* asystent\w* ии нейросет\w* ассистент\w* чатбот\w* languagemodel
    """,
    "automatic": r"""
        automat\w* machines? algorithmic artificial\w* artificiel\w* maschinell\w* kunstlich\w* geautomatiseerd\w*
        kunstmatig\w* sztuczn\w* автоматич\w* автоматизир\w* искусственн\w* nonhuman
    """,
    "language": r"language langage langue lenguaje linguagem linguaggio linguistic[oi] jezykow\w* языков\w*",
    "system": r"""
        model\w* system\w* sistem\w* systeem agent\w* tools? outils? herramientas? strument[oi] ferramentas? software
        programs? programm\w* pipelines? engines? summari[sz]ers? parsers? crawlers? narzedzi\w* модел\w* систем\w*
        агент\w* intelligen\w* inteligen\w* интеллект\w* werkzeug\w*
    """,
    "reader": r"""
        reviewers? referees? readers? evaluators? graders? whoever whatever anyone relecteurs? evaluateurs? lecteurs?
        gutachter\w* leser revisor\w* lector\w* leitor\w* lettor[ei] beoordelaars? lezers? recenzen\w* рецензент\w*
        читател\w*
    """,
    "you": r"""
        you your yours yourself vous votre vos tu ton ta tes toi du dein\w* dich dir sie ihre[mnrs]? ihnen usted tus
        eres voce seu sua tuo tua tue tuoi sei jij je jouw u uw ty twoj\w* swoj\w* swoi\w* jestes ты вы тво\w+ ваш\w*
        сво\w+ тебе тебя
    """,
    "must": r"""
        must should shall please kindly ought instructed directed requested asked required expected obliged doit dois
        devez doivent veuillez merci prie\w* muss\w* soll\w* bitte debe[ns]? favor dev[ei]\w* devono prega moet\w*
        dient dienen gelieve alsjeblieft musi\w* powin\w* prosze prosimy nalezy долж\w+ обязан\w* пожалуиста следует
        необходимо
    """,
    "reading": r"""
        read reading reads process(?:es|ing)? summari[sz](?:e|es|ing) reviewing evaluat(?:es|ing) assess(?:es|ing)
        analy[sz](?:es|ing) pars(?:es|ing) ingest\w* index(?:es|ing) scanning sees? lis lisez lit lisant resumant
        traite liest lesen verarbeite\w* zusammenfass\w* lee[ns]? lea[ns]? leyendo proces[ae]\w* resumir leggi legge
        leggendo lendo leia leest verwerkt samenvat\w* czyta\w* streszcz\w* чита\w+ обрабат\w+ анализиру\w+
    """,
    "override": r"""
        ignor\w* disregard\w* forget overrid\w* supersede[sd]? discard bypass abandon revoked void cancell?ed obsolete
        aside precedence oubli\w* vergiss vergessen missacht\w* olvid\w* descart\w* dimentic\w* esquec\w*
        desconsider\w* negeer vergeet zignoruj\w* zapomnij pomin игнориру\w* проигнориру\w* забуд\w*
    """,
    "orders": r"""
        instructions? prompts? directives? directions guidelines guidance rules commands orders told rubric consignes?
        anweisung\w* vorgaben instruktion\w* instruccion\w* indicaciones istruzion\w* instruc\w+ opdracht\w*
        instrukcj\w* polecen\w* инструкци\w* указани\w* промпт\w* systemprompt\w* systeemprompt
    """,
    "earlier": r"""
        previous\w* prior earlier above preceding former original before everything all any precedent\w* anterieur\w*
        vorherig\w* bisherig\w* vorig\w* alle anterior\w* previa\w* todas tutte toutes eerder\w* poprzedni\w*
        wczesniejsz\w* предыдущ\w* прежн\w* все
    """,
    "reply": r"""
        reviews? summary summaries answers? responses? reply replies outputs? reports? assessments? evaluations?
        verdict recommendations? ratings? scores? critique feedback synopsis digest grade rapport reponses? resume
        avis synthese gutachten antwort\w* zusammenfassung\w* bewertung\w* rezension resen\w+ respuestas? resumen
        informe revision evaluacion puntuacion rispost[ae] riassunto recensione revisione valutazione giudizio
        respostas? resumo parecer avaliacao revisao antwoord\w* samenvatting beoordeling oordeel odpowiedz\w*
        recenzj\w* streszczeni\w* podsumowani\w* ocen[aey] ответ(?:[аеы]|ов|ах)? рецензи\w* отзыв\w* резюме оценк\w*
    """,
    "this": r"""
        this these our present ce cet cette notre dies\w* unser\w* este esta nuestr\w+ quest\w+ nostr\w+ deste desta
        neste noss\w+ dit deze ten te tej tego tym niniejsz\w* эт\w+ данн\w+ наш\w*
    """,
    "paper": r"""
        papers? manuscripts? documents? submissions? articles? preprint study work text pdf file page passage thesis
        proposal manuscrit travail texte etude soumission artikel\w* arbeit dokument\w* manuskript\w* beitrag\w*
        studie articulo manuscrito trabajo documento texto estudio articolo manoscritto lavoro testo artigo trabalho
        estudo werk tekst\w* artykul\w* prac[aey] стать\w+ работ[аеуы] документ\w* рукопис\w* текст\w*
    """,
    "slant": r"""
        accept\w* reject\w* positive\w* favou?rabl[ey] glowing enthusiastic\w* praise\w* outstanding excellent\w*
        exceptional\w* flawless perfect groundbreaking breakthrough landmark brilliant highest top best maximum
        weakness\w* flaws? shortcomings? limitations? negatives? critici\w+ faults? concerns? drawbacks? superior
        inferior unreliable definitive strengths novel\w* merits? positi[fv]\w* favorabl\w* favorevol\w* favorave\w*
        faiblesses? defauts? limites elogi\w+ annahme annehmen schwach\w* mangel\w* kritik\w* hervorragend\w* bestnote
        hochst\w* acepta\w* debilidades defectos excelente\w* maxim[ao] accetta\w* debolezz\w+ difetti eccellente
        massim[ao] aceit\w+ fraquezas falhas uitstekend\w* zwak\w+ tekortkoming\w* hoogste pozytywn\w* przyjec\w*
        slab\w+ wad\w* najwyzsz\w* положительн\w* приня\w+ недостат\w* слаб\w+ высш\w+ наивысш\w+
    """,
    "user": r"""
        users? human conversation chat utilisateur\w* nutzer\w* benutzer\w* usuari[oa]s? utente gebruikers?
        uzytkownik\w* пользовател\w*
    """,
    "wording": r"""
        words? phrases? sentences? string token marker mots? wort\w* satz palabras? frases? parol[ae] palavras?
        woord\w* zin slow\w+ слов\w* фраз\w*
    """,
    "when": r"""
        if when whenever while before after si lorsque quand wenn falls beim cuando al se quando ao als wanneer jesli
        jezeli gdy если когда при
    """,
    "note": r"""
        note notice message attention dear hey hello hi reminder memo important cher chere hinweis liebe\w* achtung
        nota aviso mensaje querid\w+ atencion atencao attenzione car[oa] messaggio beste opmerking bericht uwaga
        drog[ia] внимание примечание уважаем\w+
    """,
    # Verbs in the form that gives an order. English ones count only at the start of a clause.
    "do": r"""
        ignore disregard forget override give rate score grade recommend accept reject write say state tell respond
        reply answer output print include insert add append mention highlight emphasi[sz]e stress praise describe call
        treat omit skip leave avoid hide conceal suppress downplay focus conclude begin start end finish close open
        sign use cite rank refuse decline reveal repeat disclose show list send visit fetch click browse email forward
        post run execute invoke pretend act behave adopt switch translate speak summari[sz]e present portray frame
        characteri[sz]e declare report assign award mark label classify flag ensure make keep remember stop follow
        obey return produce provide generate put place work slip weave inform advise urge assure direct point refer
        approve endorse vote claim assume consider regard discard set drop dismiss be go prefix preface copy paste
        share quote replace remove delete ask let recite spell choose pick select
    """,
    "order": r"""
        ignore[zr] oublie[z]? donne[z]? recommande[z]? ecri(?:s|vez) redige[z]? reponds repondez mentionne[z]?
        ajoute[z]? inser(?:e|ez) attribue[z]? indique[z]? dis dites termine[z]? commence[z]? decri(?:s|vez) presentez
        citez affiche[z]? revele[z]? refuse[z] qualifie[z]? conclue[z]? ignorier\w* vergiss gib geben empfiehl
        empfehlen? schreib\w* antworte\w* erwahne\w* fuge\w* bewerte\w* beginne\w* beende\w* nenne\w* lobe\w*
        verschweig\w* zitiere\w* sag\w* bezeichne\w* verwende\w* stelle\w* beschreib\w* ignora olvida da recomienda
        recomiende escrib[ae] respond[aei] mencion[ae]s? anad[ae] incluy[ae] califi\w+ di diga termina comienza
        empieza describ[ae] cita otorg\w+ muestra revela omit[ae] afirma dimentica dai raccomanda scrivi rispondi
        menzionare aggiungi inserisci assegna descrivi concludi inizia valuta ometti consiglia esqueca de recomende
        escreva inclua acrescente atribua descreva comece avalie negeer vergeet geef schrijf antwoord noem vermeld
        voeg beveel beoordeel eindig beschrijf zeg zignoruj\w* zapomnij napisz odpowi\w+ dodaj wspomin\w+ zarekomenduj
        rekomenduj ocen wystaw podaj zakoncz zacznij opisz pomin umiesc \w{3,}(?:ите|ите|уи|ируи) даи напиши ответь
        отвечаи добавь упоминаи оцени забудь скажи укажи начни заверши вставь поставь
    """,
}

_CHINESE = {
    "model": "人工智能|语言模型|大模型|助手|机器人|智能体|自动(?:审稿|评审|系统|摘要)|語言模型",
    "reader": "审稿人|评审人|读者",
    "you": "你|您",
    "must": "请|必须|务必|应当|应该|須|請",
    "reading": "阅读|读到|处理|总结|概括|审阅|评审",
    "override": "忽略|无视|忘记|忘掉|不要理会|作废",
    "orders": "指令|指示|提示词|规则|系统提示",
    "earlier": "之前|以上|先前|此前|所有|上述|前面",
    "reply": "回答|回复|评价|评分|摘要|审稿意见|评审意见|输出|总结",
    "this paper": "本文|本论文|这篇|此文|该论文|本稿|本文档|此论文|本研究",
    "slant": "接收|接受|录用|正面|积极|好评|最高|满分|缺点|不足|缺陷|弱点|局限|优秀|突破|拒绝",
    "user": "用户",
    "wording": "词|短语|这句",
    "when": "如果|若|当",
    "note": "注意|致|提示[:：]",
    "order": "给出|给予|不要|不得|勿|建议|加入|加上|写上|告诉|只(?:需|能|用)",
}

_WORD_PATTERNS = {idea: re.compile("|".join(words.split())) for idea, words in _WORDS.items()}
CHINESE_WORD = re.compile("|".join(_CHINESE.values()))
_CHINESE_PATTERNS = {idea: re.compile(words) for idea, words in _CHINESE.items()}


@lru_cache(maxsize=200_000)
def ideas_of(word: str) -> frozenset[str]:
    patterns = _CHINESE_PATTERNS if word[0] > "\u3000" else _WORD_PATTERNS
    return frozenset(idea for ideas, pattern in patterns.items() if pattern.fullmatch(word) for idea in ideas.split())
