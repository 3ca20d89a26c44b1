#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each call of the UCM provider fails in turn.

# libdat2 keeps each message that it prints, so as to print it once.
export DAT_DBG_TYPE=0
# UCM soon repeats a message that was lost, posts few receives, and keeps no ended connection.
export DAPL_UCM_REP_TIME=100 DAPL_UCM_RTU_TIME=100 DAPL_UCM_DREP_TIME=100 DAPL_UCM_QP_SIZE=4 \
	DAPL_UCM_WAIT_TIME=0

exec "$BUILD/test/errors-provider" ucm
