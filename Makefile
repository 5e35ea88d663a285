# Every target installs what it needs. `make help` lists them.

PYTHON ?= python3
VENV ?= .venv
OUT ?= out
PROFILE ?= cpu
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
EXTRAS := bert,hub,pandas,spacy,notebooks,dev
LOWEST ?= .venv-lowest
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
# An environment from conda-forge with spaCy, its models and NLTK's data, for benchmarks and the zoo's vectors.
PEERS ?= .venv-peers
# An environment with NeMo's inverse normaliser and text2num, which `polish` is scored beside.
NORMALISERS ?= .venv-normalisers
# The last release, whose `en` is timed beside today's.
RELEASE := 9974024
# The release from whose models the zoo's training starts.
ZOO_START := 9974024
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))

# $(call option,--flag,VALUE) is the flag with its value, or nothing if there is no value.
option = $(if $2,$1 '$2')
# Makes sure of some corpora, by way of conda-forge if they are NLTK's and its server is out of reach.
DATA := scripts/nltk_data.sh $(BIN)/python

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
TABLES := table1 table4 table6 table6-cased table8 table9 table10 table11 \
	idn-table1 idn-table2 idn-table3 idn-casing idn-tries
# No target with a plain name is a file.
.PHONY: $(shell sed -n 's/^\([a-z][a-z0-9-]*\):.*/\1/p' Makefile)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z].*## / { printf "make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@echo 'Tables and tune take PROFILE=quick|cpu|paper, CORPUS=, EMBEDDING= and OUT=.'
	@echo 'Tables also take SEEDS=, SETTINGS=, TRUECASER=, ONLY= and JOBS=; tune takes SPACE=, SENTENCES= and WORKERS=.'

install: $(INSTALLED) ## build .venv, with the pinned versions

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt \
		--editable '.[$(EXTRAS)]'
	@touch $@

constraints: install ## pin what setup.cfg has gained in constraints.txt; UPGRADE=1 renews every pin
	echo '.[$(EXTRAS)]' | $(BIN)/uv pip compile - --quiet --python $(BIN)/python --no-annotate --no-emit-package casetag \
		--custom-compile-command 'make constraints' $(if $(UPGRADE),--upgrade) --output-file constraints.txt

$(PEERS)/bin/python:
	$(if $(CONDA),,$(error this target needs micromamba, mamba or conda on the PATH))
	$(CONDA) create --yes --quiet --prefix $(abspath $(PEERS)) --override-channels --channel conda-forge python=3.11 \
		pip spacy spacy-model-en_core_web_sm spacy-model-en_core_web_lg nltk nltk_data
	$@ -m pip install --quiet truecase

$(NORMALISERS)/.installed: | install
	$(BIN)/python -m venv $(NORMALISERS)
	$(NORMALISERS)/bin/pip install --quiet nemo_text_processing==1.2.0 text2num==3.1.0
	@touch $@

$(sort $(OUT)/$(RELEASE) $(OUT)/$(ZOO_START)):
	mkdir -p '$@.part' && git archive $(@F) casetag | tar -x -C '$@.part' && mv '$@.part' '$@'

demo: install ## turn a recogniser's words into subtitles, and list what they mention
	@cut -d ' ' -f 5 examples/call.ctm | xargs | fold -s -w 80
	@echo; $(BIN)/casetag polish examples/call.ctm --to srt
	@$(BIN)/casetag tag examples/call.ctm --entities all --format text

# Checks

lint: install ## ruff, strict mypy for this system and for Windows, and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 casetag
	$(BIN)/lint-imports

test: install ## the tests; they need no corpus and no network
	$(BIN)/pytest -q $(PARALLEL)

test-fast: install ## those of the tests that train no network and take under two seconds
	$(BIN)/pytest -q $(PARALLEL) -m 'not slow and not real_data'

test-data: install ## the tests that read public corpora, from the folder CASETAG_DATA
	$(if $(CASETAG_DATA),,$(error set CASETAG_DATA to a folder of corpora))
	$(BIN)/pytest -q $(PARALLEL) -m real_data

# Old releases have warnings of their own, so here they are not errors.
test-lowest: install ## the tests, or only TESTS=, at the lowest versions that setup.cfg declares
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	@# typer-slim, which some extras ask for, would write a later typer over the lowest.
	echo 'typer-slim; python_version < "3"' | $(BIN)/uv pip install --quiet --python $(LOWEST)/bin/python \
		--resolution lowest-direct --overrides - --editable '.[$(EXTRAS)]'
	$(LOWEST)/bin/pytest -q --override-ini filterwarnings= --disable-warnings $(or $(TESTS),$(PARALLEL))

test-addons: install ## compare the CRF with tensorflow-addons' (needs Python 3.11 on x86-64)
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-addons
	$(BIN)/uv pip install --quiet --python .venv-addons/bin/python 'tensorflow-cpu==2.15.*' tensorflow-addons==0.23.0
	CASETAG_ADDONS_PYTHON=$(abspath .venv-addons)/bin/python $(BIN)/pytest -q tests/addons

fuzz: install ## run the property tests and the parsers' fuzz tests for long, on fresh random input
	HYPOTHESIS_PROFILE=fuzz $(BIN)/pytest -q --numprocesses auto -m hypothesis

notebooks: install ## execute every notebook, in place
	$(BIN)/python scripts/notebooks.py notebooks/*.ipynb

# The papers

table1: ## the character truecaser, on Wikipedia and on other text
table4: ## POS tagging under each casing flavor
table6: ## NER under each casing flavor
table6-cased: ## why the cased NER model fails on lowercased text
table8: ## those NER models on Twitter
table9: ## POS tagging with each embedding
table10: ## POS tagging on other corpora
table11: ## POS tagging with and without the CRF
idn-table1: ## Indonesian: the four architectures
idn-table2: ## Indonesian: every method, and the confusion matrix
idn-table3: ## Indonesian: features
idn-casing: ## Indonesian: lowercased text
idn-tries: ## Indonesian: ways to pass the paper's score

table4 table11: NEEDS = $(or $(CORPUS),conll2000)
table9: NEEDS = $(or $(CORPUS),conll2000) word2vec-sample
table10: NEEDS = $(or $(CORPUS),conll2000 brown treebank-sample)
table6 table6-cased table8: NEEDS = $(CORPUS) word2vec-sample
table1: NEEDS = conll2000 treebank-sample

$(TABLES): install
	@$(if $(NEEDS),$(DATA) $(NEEDS))
	$(BIN)/casetag reproduce $@ --profile $(PROFILE) --out '$(OUT)' $(strip $(call option,--corpus,$(CORPUS)) \
		$(call option,--seeds,$(SEEDS)) $(call option,--embedding,$(EMBEDDING)) $(call option,--settings,$(SETTINGS)) \
		$(call option,--truecaser,$(TRUECASER)) $(call option,--only,$(ONLY)) $(call option,--jobs,$(JOBS)))

# Each trial trains until it stops improving, so on a CPU it gets less text.
ifeq ($(PROFILE),cpu)
SENTENCES ?= 2000
DEV_SENTENCES ?= 500
endif

tune: install ## grid-search a POS tagger
	@$(DATA) '$(or $(CORPUS),conll2000)'
	$(BIN)/casetag tune '$(or $(CORPUS),conll2000)' --task pos --profile $(PROFILE) --out '$(OUT)/tune-$(PROFILE)' $(strip \
		$(call option,--train-sentences,$(SENTENCES)) $(call option,--dev-sentences,$(DEV_SENTENCES)) \
		$(call option,--space,$(SPACE)) $(call option,--embedding,$(EMBEDDING)) $(call option,--workers,$(WORKERS)))

# Benchmarks, which rewrite their files in results/. Run them on an idle machine.

bench: install $(PEERS)/bin/python $(OUT)/$(RELEASE) ## training against padded batches; tagging against spaCy and NLTK; the limits
	@$(DATA) conll2000
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/tagging.py --peer-python $(PEERS)/bin/python --release '$(OUT)/$(RELEASE)'
	$(BIN)/python benchmarks/files.py
	$(BIN)/python benchmarks/jobs.py
	$(BIN)/python benchmarks/limits.py

bench-scale: install ## training's time and memory at one and ten times the size
	@$(DATA) conll2000
	$(BIN)/python benchmarks/streaming.py

bench-defaults: install ## the comparison by which the default settings were chosen
	$(BIN)/python benchmarks/defaults.py

bench-paper: install ## time, memory and disk for the paper's ELMo model at full size
	@$(DATA) conll2000
	$(BIN)/python benchmarks/paper_sizes.py

bench-tokenizer: install ## score the tokenizers
	@$(DATA) ud-en-ewt idn-1
	$(BIN)/python benchmarks/tokenizer.py

bench-install: install ## install both distributions from a wheel and from git, try them, and record their sizes
	$(BIN)/python benchmarks/installing.py

# Models

export: install ## write MODEL (en-pos by default) as a SavedModel
	$(BIN)/casetag export '$(or $(MODEL),en-pos)' '$(OUT)/savedmodel'

zoo: install $(PEERS)/bin/python $(OUT)/$(ZOO_START) ## train the shipped models again, or ONLY= one; SCALE=0.01 is a trial
	@# NLTK reads only a folder that nobody else can write.
	mkdir -p '$(OUT)/nltk_data/corpora'
	cp -RL $(addprefix $(PEERS)/lib/nltk_data/corpora/,gutenberg masc_tagged state_union) '$(OUT)/nltk_data/corpora'
	chmod -R go-w '$(OUT)/nltk_data'
	NLTK_DATA='$(abspath $(OUT))/nltk_data' $(BIN)/python -m recipes --work '$(OUT)/zoo' \
		'$(OUT)/$(ZOO_START)/casetag/zoo/weights' $(PEERS)/lib/python3.11/site-packages/en_core_web_lg/en_core_web_lg-* \
		$(call option,--only,$(ONLY)) $(call option,--scale,$(SCALE))

accuracy: install $(PEERS)/bin/python $(NORMALISERS)/.installed ## score the shipped models beside spaCy, on written text and on speech
	@$(DATA) conll2000 treebank-sample
	$(BIN)/python benchmarks/accuracy.py --peer-python $(PEERS)/bin/python
	$(BIN)/python benchmarks/speech.py --peer-python $(PEERS)/bin/python
	$(BIN)/python benchmarks/finishing.py --peer-python $(NORMALISERS)/bin/python --work '$(OUT)/finishing'
	$(BIN)/python benchmarks/subtitles.py
