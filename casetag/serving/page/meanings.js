"use strict";
// What the labels of entities, the universal tags and the Penn Treebank's tags stand for.
const MEANINGS = new Map(Object.entries({
  PER: "person", LOC: "place", ORG: "organisation", MISC: "other name", DATE: "date or period", TIME: "time of day",
  MONEY: "sum of money", PERCENT: "percentage", QUANTITY: "weight, distance or size", PRODUCT: "product",
  EVENT: "named event", WORK_OF_ART: "title of a work", NORP: "nationality, religion or party",
  PHONE: "phone number", EMAIL: "email address", URL: "web address",

  ADJ: "adjective", ADP: "preposition", ADV: "adverb", AUX: "auxiliary verb", CCONJ: "coordinating conjunction",
  DET: "determiner", INTJ: "interjection", NOUN: "noun", NUM: "number", PART: "particle", PRON: "pronoun",
  PROPN: "proper noun", PUNCT: "punctuation", SCONJ: "subordinating conjunction", SYM: "symbol", VERB: "verb", X: "other",

  CC: "coordinating conjunction", CD: "number", DT: "determiner", EX: "existential there", FW: "foreign word",
  IN: "preposition or subordinating conjunction", JJ: "adjective", JJR: "comparative adjective",
  JJS: "superlative adjective", LS: "list marker", MD: "modal verb", NN: "singular noun", NNS: "plural noun",
  NNP: "singular proper noun", NNPS: "plural proper noun", PDT: "predeterminer", POS: "possessive ending",
  PRP: "personal pronoun", PRP$: "possessive pronoun", RB: "adverb", RBR: "comparative adverb",
  RBS: "superlative adverb", RP: "particle", TO: "infinitive to", UH: "interjection", VB: "verb, base form",
  VBD: "verb, past tense", VBG: "verb, -ing form", VBN: "past participle", VBP: "verb, present tense",
  VBZ: "verb, present tense with -s", WDT: "wh-determiner", WP: "wh-pronoun", WP$: "whose", WRB: "wh-adverb",
  ADD: "address", AFX: "affix", GW: "part of a word", HYPH: "hyphen", NFP: "other punctuation", $: "currency sign",
  ".": "end of a sentence", ",": "comma", ":": "colon or dash", "``": "opening quote", "''": "closing quote",
  "-LRB-": "opening bracket", "-RRB-": "closing bracket",
}));
const meaning = (label) => MEANINGS.get(label) ?? "this model's own label";
