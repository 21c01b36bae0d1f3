#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image. The course is built outside /autograder,
# since submissions need its headers and libraries and are kept out of that folder.
set -euo pipefail
umask 022

if ! dpkg-query --status libarchive-dev &>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends libarchive-dev
fi

rm -rf /opt/cs344
cp -r /autograder/source/course /opt/cs344
chmod -R a+rX /opt/cs344
# The launcher installs the rest, nvcc included, and builds. nproc would count the host's cores.
CMAKE_BUILD_PARALLEL_LEVEL=2 bash /opt/cs344/cs344 --version
