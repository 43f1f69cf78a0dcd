#pragma once

#define URPACK_VERSION "0.2.0"
#define URPACK_DATE "2026-12-27" /* the day of this version */
