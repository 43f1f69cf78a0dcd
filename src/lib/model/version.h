#pragma once

#define URPACK_VERSION "0.1.0"
#define URPACK_DATE "2026-12-25" /* the day of this version */
