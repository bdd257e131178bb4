# Build from the repository's root: `make docker-build`. See docs/docker.md.
# This base lets a data-centre GPU run on driver 470. CUDA's libraries and compilers come from cuda.txt.
FROM nvidia/cuda:12.5.1-base-ubuntu22.04

# Ubuntu 22.04 has Python 3.10, which serves only to install uv. uv brings 3.11.
# The fonts and FriBiDi draw words in other scripts, and the container's user can't install them.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates make python3-pip \
    fonts-noto-core fonts-noto-cjk libfribidi0 \
 && rm -rf /var/lib/apt/lists/* \
 && python3 -m pip install --no-cache-dir uv==0.13.15
ENV UV_PYTHON_INSTALL_DIR=/opt/python UV_NO_CACHE=1 VIRTUAL_ENV=/opt/venv
RUN uv venv --python 3.11.18 /opt/venv

# The libraries come first, so that a change to the code doesn't fetch them again.
WORKDIR /helix
COPY requirements.txt docker/cuda.txt /tmp/
RUN uv pip install --compile-bytecode -r /tmp/requirements.txt -r /tmp/cuda.txt

# TensorFlow's guide warns that it may not find NVIDIA's wheels by itself.
RUN printf '%s\n' /opt/venv/lib/python3.11/site-packages/nvidia/*/lib > /etc/ld.so.conf.d/nvidia-wheels.conf \
 && ldconfig \
 && ln -s /opt/venv/lib/python3.11/site-packages/nvidia/cuda_nvcc/bin/ptxas /opt/venv/bin/ptxas

COPY . .
RUN uv pip install --editable ".[test]" \
 && chmod -R a+rX . \
 && mkdir --mode 1777 runs build /cache \
 && useradd --uid 1000 --no-create-home helix

# make uses /opt/venv and installs nothing, even in a checkout that is mounted over /helix with a .venv of its own.
# HOME and USER serve any --user, which may have no entry in /etc/passwd.
ENV VENV=/opt/venv MAKEFLAGS="INSTALLED=" PATH="/opt/venv/bin:$PATH" HELIX_CACHE=/cache HOME=/tmp USER=helix
USER 1000
CMD ["bash"]
