// What the analysis says, in words. What is not known is left out.
#pragma once
#include "report/finding.h"
#include "report/launch.h"
#include "tui/text/page.h"

// "file:line: kind: message", then the other line and how often it happened.
const char *kind_name(const char *kind); // a message for the kind of a finding, or for the reason of a grade
void finding_render(Page *page, const Finding *finding, int indent);
void findings_render(Page *page, const Findings *findings, int indent);
void finding_summary_render(Page *page, const Finding *finding); // adds a few words to the open line

Label gpu_short_name(const char *name);                   // "H100" for "NVIDIA H100 80GB HBM3"
Label label_time_as(double microseconds, bool estimated); // an estimate has a ~ in front

// Adds the shape, shared memory, time and registers to the open line, after the caller has put the kernel's name there.
void launch_facts_render(Page *page, const LaunchRecord *launch, bool estimated);

// Whole lines: what limits the time, the occupancy, the counters, and the source lines that cost most.
void launch_analysis_render(Page *page, const LaunchRecord *launch, int indent);
void idle_render(Page *page, const LaunchRecord *launch, int indent);       // if it leaves SMs idle
void worst_line_render(Page *page, const LaunchRecord *launch, int indent); // with what it does to memory
