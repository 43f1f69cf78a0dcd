#pragma once

#define URPACK_VERSION "0.3.0"
#define URPACK_DATE "2026-12-31" /* the day of this version */
