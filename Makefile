PYTHON ?= python3
ROS ?= jazzy
DEMO_ENV := .venv
PEER_ENV := .venv-peers
TEST_ENV := .venv-$(if $(filter jazzy,$(ROS)),test,$(ROS))
WORKSPACE := $(TEST_ENV)/workspace

HAS_ROS_WHEELS := $(shell $(PYTHON) -c "import platform, sys; print(sys.platform == 'linux' \
	and platform.machine() == 'x86_64' and sys.version_info < (3, 15))")
ifeq ($(HAS_ROS_WHEELS),True)
ROS_REQUIREMENTS := -r test/ros/$(ROS).txt
IN_WORKSPACE := $(TEST_ENV)/bin/python tools/build_ros_workspace.py $(WORKSPACE) \
	&& . $(WORKSPACE)/install/setup.sh && tools/isolated
endif

.PHONY: demo test colcon-test lint benchmark soak clean

demo: $(DEMO_ENV)/installed
	$(DEMO_ENV)/bin/face-perception demo

test: $(TEST_ENV)/installed
	$(IN_WORKSPACE) $(TEST_ENV)/bin/python -m pytest $(ARGS)

colcon-test: $(TEST_ENV)/installed
	$(IN_WORKSPACE) env -C $(WORKSPACE) ../bin/colcon test --base-paths $(CURDIR) $(CURDIR)/interfaces \
		--return-code-on-test-failure --event-handlers console_direct+ --pytest-args test/ros $(ARGS)

lint: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/ruff check .
	$(TEST_ENV)/bin/ruff format --check .
	$(TEST_ENV)/bin/mypy
	$(TEST_ENV)/bin/lint-imports

benchmark: $(TEST_ENV)/installed $(PEER_ENV)/installed
	$(IN_WORKSPACE) $(TEST_ENV)/bin/python benchmarks/run.py $(FACE_PERCEPTION_DATA) \
		--peer-python $(PEER_ENV)/bin/python $(ARGS)

soak: $(TEST_ENV)/installed
	$(IN_WORKSPACE) $(TEST_ENV)/bin/python benchmarks/soak.py $(ARGS)

clean:
	rm -rf .venv .venv-* build install log

$(DEMO_ENV)/installed: setup.py
	$(PYTHON) -m venv $(DEMO_ENV)
	$(DEMO_ENV)/bin/pip install --quiet --editable .
	touch $@

$(TEST_ENV)/installed: setup.py tools/requirements.txt test/ros/$(ROS).txt
	$(PYTHON) -m venv $(TEST_ENV)
	$(TEST_ENV)/bin/pip install --quiet --editable '.[sface,test]' -r tools/requirements.txt $(ROS_REQUIREMENTS)
	touch $@

$(PEER_ENV)/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEER_ENV)
	$(PEER_ENV)/bin/pip install --quiet -r benchmarks/requirements.txt
	touch $@
