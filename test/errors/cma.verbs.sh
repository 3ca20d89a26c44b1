#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each call of the CMA provider fails in turn.

# libdat2 keeps each message that it prints, so as to print it once.
export DAT_DBG_TYPE=0

exec "$BUILD/test/errors-provider" cma
