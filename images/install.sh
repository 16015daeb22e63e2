#!/bin/sh
# The build steps that the images share. Each runs in a stage of its own, so that a change of code reinstalls no library.
set -eu
export UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never VIRTUAL_ENV=/opt/venv PATH="/opt/uv/bin:$PATH"

# requirements DEVICE SELECTION...: list locked libraries, with their hashes. torch from PyPI is the CUDA build, so for the
# CPU it is listed apart, and NVIDIA's libraries are left out.
requirements() {
    device=$1
    shift
    mkdir /requirements
    set -- uv export --quiet --frozen --no-header --no-annotate --no-emit-project "$@"
    case $device in
    cuda) "$@" >/requirements/libraries.txt ;;
    cpu)
        "$@" --no-hashes | sed -n '/^torch==/p' >/requirements/cpu-torch.txt
        # shellcheck disable=SC2046
        "$@" $(sed -nE 's/^name = "(torch|triton|nvidia-.*|cuda-.*)"$/--no-emit-package \1/p' uv.lock) \
            >/requirements/libraries.txt
        ;;
    *) echo "DEVICE must be cpu or cuda, not '$device'" >&2 && exit 2 ;;
    esac
}

# libraries: install that list in /opt/venv. A torch wheel in /wheels takes the place of the one from PyTorch's index.
libraries() {
    uv venv --quiet --python python3 "$VIRTUAL_ENV"
    uv pip install --quiet --no-deps --require-hashes --requirement /requirements/libraries.txt
    [ -s /requirements/cpu-torch.txt ] || return 0
    set -- /wheels/torch-*+cpu-*.whl
    [ -e "$1" ] || set -- --torch-backend cpu --requirement /requirements/cpu-torch.txt
    uv pip install --quiet --no-deps "$@"
    # Headers and test programs, which only someone who builds extensions needs.
    rm -rf "$VIRTUAL_ENV"/lib/python*/site-packages/torch/include "$VIRTUAL_ENV"/lib/python*/site-packages/torch/test
}

# code: install dialoop alone, and move it to /code to be laid over the libraries.
code() {
    python3 -m venv --without-pip "$VIRTUAL_ENV"
    uv pip install --quiet --no-deps .
    rm "$VIRTUAL_ENV"/bin/[Aa]ctivate* "$VIRTUAL_ENV"/bin/python* "$VIRTUAL_ENV"/pyvenv.cfg
    mv "$VIRTUAL_ENV" /code
}

"$@"
