"""What a word needs from its place in the tree, so that another word can take that place."""

from functools import cache

import yaml

from helpers.library.anomaly import penn
from helpers.library.anomaly.slots import Slot, Tree, lemma
from helpers.library.corpus.sentence import Sentence
from helpers.library.store import paths

_CORE = ("obj", "iobj", "ccomp", "expl", "csubj")


@cache
def word_lists() -> dict[str, list[list[str]]]:
    lists = yaml.load((paths.DATA / "english.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    return {
        name: [line.split() for line in ([value] if isinstance(value, str) else value)]
        for name, value in lists.items()
    }


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(word for line in word_lists()[name] for word in line)


class Frames(Tree):
    """Reads the slots of one English sentence. In another language, only `tag` holds."""

    def __init__(self, sentence: Sentence, *, english: bool) -> None:
        super().__init__(sentence)
        self.english = english

    def tag(self, i: int) -> str:
        s = self.sentence
        return f"{s.upos[i]} {penn.tag(s, i) if self.english else s.feats[i]}"

    def is_content(self, i: int) -> bool:
        s = self.sentence
        if not self.is_open(i) or not s.words[i].isalpha():
            return False
        if self.is_bound(i) or s.xpos[i].startswith("NNP"):
            return False
        if i in self.tokens and "'" not in self.tokens[i][1]:  # "gonna", and words run together
            return False
        names = {lemma(s, i), s.words[i].lower()}
        if s.upos[i] == "ADJ" and names & listed("leaving"):
            head = s.heads[i] - 1
            timed = lemma(s, head) in listed("times") or s.upos[head] == "PROPN"
            counted = self.under(head, "nummod") or ("few" in names and self.under(head, "det"))
            return s.relations[i] == "amod" and not (self.children[i] or timed or counted)
        if s.upos[i] == "ADV" and names & listed("leaving") and "only" not in names:
            plain = s.relations[i] == "advmod" and not self.children[i]
            return plain and (self.adverb(i) == ["degree"] or bool(names & {"here", "there"}))
        if names & {"kind", "sort", "lot"} and s.upos[i] == "NOUN":  # "a lot of", and not "a lot"
            return bool(self.under(i, "nmod"))
        return not names & listed("fixed")

    def complements(self, i: int) -> list[str]:
        """Core dependents and particle, and the preposition of a phrase right after the word."""
        s = self.sentence
        parts = {s.relations[c].split(":")[0] for c in self.under(i, *_CORE)}
        for c in self.under(i, "xcomp"):
            kind = penn.tag(s, c) if s.upos[c] == "VERB" else s.upos[c]
            parts.add("xcomp:to" if self.under(c, "mark") else f"xcomp:{kind}")
        parts |= {
            f"ccomp:{mark}"
            for c in self.under(i, "ccomp")
            for mark in self.lemmas(c, "mark")
            if mark in ("if", "whether")
        }
        if "xcomp:to" in parts and "obj" not in parts and self.is_passive(i):
            parts.add("obj")
        parts |= {f"particle:{word}" for word in self.lemmas(i, "compound:prt")}
        for c in self.under(i, "obl"):  # a preposition stranded by a question or a relative
            stranded = [d for d in [c, *self.under(c, "case")] if s.upos[d] == "ADP" and d >= c]
            parts |= {f"prep:{lemma(s, d)}" for d in stranded if d > i}
        phrases = [c for c in self.under(i, "obl") if c > i and self.under(c, "case")]
        if phrases and not parts - {"obj"}:
            preposition = self.lemmas(phrases[0], "case")[0]
            # After an object or a passive, most phrases are adjuncts and fit any verb.
            free = "obj" in parts or self.is_passive(i)
            bound = (
                ("of", "as")
                if free
                else ("of", "as", "to", "into", "about", "for", "on", "with", "at", "like", "from")
            )
            if preposition in bound or (preposition == "to" and "obj" in parts):
                parts.add(f"prep:{preposition}")
        return sorted(parts)

    def verb(self, i: int) -> list[str]:
        s, parts = self.sentence, self.complements(i)
        if s.relations[i] in ("amod", "compound"):
            return [s.relations[i]]
        if self.is_passive(i):
            return ["passive", *parts]
        subjects = self.lemmas(i, "nsubj")
        relative = s.relations[i].endswith("relcl") and not {"who", "which", "that"} & set(subjects)
        after_adjective = s.upos[s.heads[i] - 1] == "ADJ" and s.relations[i] in ("advcl", "ccomp")
        infinitive = "to" in self.lemmas(i, "mark") and (s.relations[i] == "acl" or after_adjective)
        # "The book I read" and "hard to read" may have a gap for an object, or may not.
        return parts or (["optional object"] if relative or infinitive else [])

    def noun(self, i: int) -> list[str]:
        s, role = self.sentence, self.role(i)
        if lemma(s, i) in listed("times") and (
            role.endswith(("unmarked", "tmod", "npmod"))
            or {"last", "next", "ago"} & set(self.lemmas(i, "amod", "advmod"))
        ):
            named = lemma(s, i) in ("today", "tomorrow", "yesterday", "tonight")
            return ["time", "day" if named else "span"]
        if role == "compound":
            return ["modifier"]
        parts = [
            "clause"
            for c in self.under(i, "acl")
            if s.relations[c] == "acl" and "that" in self.lemmas(c, "mark")
        ]
        if penn.tag(s, i) == "NN":
            first = s.heads[i] - 1 if s.relations[i] == "conj" else i
            determiners = self.lemmas(i, "det", "nmod:poss", "nummod")
            determiners = determiners or self.lemmas(first, "det", "nmod:poss", "nummod")
            if listed("counting") & set(determiners) or self.under(i, "nummod"):
                parts.append("count")
            elif not set(determiners) - {"some", "all"}:
                parts.append("mass")
        return parts

    def adjective(self, i: int) -> list[str]:
        if self.role(i) == "amod":
            return ["attributive", *self.complements(i)]
        infinitives = ["xcomp:to" for c in self.under(i, "advcl") if "to" in self.lemmas(c, "mark")]
        return ["predicative", *(self.complements(i) or infinitives[:1])]

    def adverb(self, i: int) -> list[str]:
        s, head = self.sentence, self.sentence.heads[i] - 1
        if self.role(i) != "advmod":
            return [self.role(i), *self.complements(i)]
        clause = s.upos[head] == "VERB" or self.under(head, "cop")
        inner = self.under(head, "nsubj", "aux", "cop")
        place = "after" if i > head else "initial" if inner and i < inner[0] else "before"
        parts = [place, "clause" if clause else s.upos[head], *self.complements(i)]
        word = s.words[i].lower()
        lines = [str(n) for n, line in enumerate(word_lists()["adverbs"]) if word in line]
        preferred = "4" if place == "initial" else "2" if place == "after" else "1"
        if s.upos[head] in ("ADJ", "ADV") and i + 1 == head and "0" in lines:
            return ["degree"]
        if lines:
            parts.append(f"class:{preferred if clause and preferred in lines else lines[-1]}")
        else:
            parts.append("manner" if word.endswith("ly") else f"only:{word}")
        return parts

    def links(self, i: int) -> str:
        """The word's own preposition, and that of the first phrase that follows it."""
        phrases = [c for c in self.under(i, "obl", "nmod", "acl", "advcl") if c > i]
        following = [word for c in phrases[:1] for word in self.lemmas(c, "case", "mark")]
        return f"{' '.join(self.lemmas(i, 'case'))}_{' '.join(following)}"

    def slot(self, i: int) -> Slot:
        s = self.sentence
        read = {"VERB": self.verb, "NOUN": self.noun, "ADJ": self.adjective, "ADV": self.adverb}
        return Slot(self.tag(i), " ".join(read[s.upos[i]](i)), s.categories[i], self.links(i))
