PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
ROS ?= jazzy
WORKERS ?= 2
DEMO_ENV := .venv
PEER_ENV := .venv-peers
TEST_ENV := .venv-$(if $(filter jazzy,$(ROS)),test,$(ROS))
WORKSPACE := $(TEST_ENV)/workspace

HAS_ROS_WHEELS := $(shell $(PYTHON) -c "import platform, sys; print(sys.platform == 'linux' \
	and platform.machine() == 'x86_64' and sys.version_info < (3, 15))")
ifeq ($(HAS_ROS_WHEELS),True)
ROS_REQUIREMENTS := -r test/ros/$(ROS).txt
BUILT := $(WORKSPACE)/built
IN_WORKSPACE := . $(WORKSPACE)/install/setup.sh && tools/isolated
endif
PYTEST := $(IN_WORKSPACE) $(TEST_ENV)/bin/python -m pytest --numprocesses $(WORKERS) --dist loadgroup
SOURCES := package.xml $(shell find face_perception interfaces launch config test/ros/stand_ins \
	-type f -not -path '*/__pycache__/*')

.PHONY: demo environment test test-slow colcon-test lint figures benchmark soak clean

demo: $(DEMO_ENV)/installed
	$(DEMO_ENV)/bin/face-perception demo

environment: $(TEST_ENV)/installed $(BUILT)

test: environment
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: environment $(TEST_ENV)/installed-train
	$(PYTEST) -m slow $(ARGS)

colcon-test: environment
	$(IN_WORKSPACE) env -C $(WORKSPACE) ../bin/colcon test --base-paths $(CURDIR) $(CURDIR)/interfaces \
		--return-code-on-test-failure --event-handlers console_direct+ --pytest-args test/ros -m 'not slow' $(ARGS)

lint: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/ruff check .
	$(TEST_ENV)/bin/ruff format --check .
	$(TEST_ENV)/bin/mypy
	$(TEST_ENV)/bin/lint-imports

# Measures again, and writes test/baseline.json and the tables in docs/.
figures: $(TEST_ENV)/installed
	rm -rf evaluation/figures
	$(TEST_ENV)/bin/face-perception evaluate --output evaluation/figures --model "$(FACE_PERCEPTION_SFACE)" \
		$(or $(ARGS),--only pipeline --only recognizers --only ablations) >/dev/null
	$(TEST_ENV)/bin/python tools/write_figures.py evaluation/figures/results.md

benchmark: environment $(PEER_ENV)/installed
	$(IN_WORKSPACE) $(TEST_ENV)/bin/python benchmarks/run.py $(FACE_PERCEPTION_DATA) \
		--peer-python $(PEER_ENV)/bin/python $(ARGS)

soak: environment
	$(IN_WORKSPACE) $(TEST_ENV)/bin/python benchmarks/soak.py $(ARGS)

clean:
	rm -rf .venv .venv-* build install log

$(DEMO_ENV)/installed: setup.py
	$(PYTHON) -m venv $(DEMO_ENV)
	$(DEMO_ENV)/bin/pip install --quiet --editable .
	touch $@

$(TEST_ENV)/installed: setup.py tools/requirements.txt test/ros/$(ROS).txt
	$(PYTHON) -m venv $(TEST_ENV)
	$(TEST_ENV)/bin/pip install --quiet --editable '.[fleet,sface,test]' -r tools/requirements.txt $(ROS_REQUIREMENTS)
	touch $@

# The bound keeps PyTorch from bringing a setuptools that colcon refuses.
$(TEST_ENV)/installed-train: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/pip install --quiet --editable '.[train]' 'setuptools<80'
	touch $@

$(WORKSPACE)/built: $(TEST_ENV)/installed tools/build_ros_workspace.py $(SOURCES)
	$(TEST_ENV)/bin/python tools/build_ros_workspace.py $(WORKSPACE)
	touch $@

$(PEER_ENV)/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEER_ENV)
	$(PEER_ENV)/bin/pip install --quiet -r benchmarks/requirements.txt
	touch $@
