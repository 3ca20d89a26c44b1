#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The C tests of this folder. Each chooses its own link.
source test/soft/common.sh

exec "$BUILD/test/soft" ofa-v2-soft
