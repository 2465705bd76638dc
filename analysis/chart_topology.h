/* The arrays that the page's section on topology is drawn from; see chart_data.h.
 *
 * kind              owner     part              values
 * CHART_DOMAIN_USE  a domain  its level         over the time DOMAINS_TIME: the share of its size that jobs hold
 * CHART_DOMAINS                                 how many domains that level has, charted or not
 * CHART_SPAN        a level                     by enum span_figure, of the attempts that one such domain held */
#ifndef ANALYSIS_CHART_TOPOLOGY_H
#define ANALYSIS_CHART_TOPOLOGY_H

#include "analysis/chart_data.h"

#define CHART_DOMAIN_USE "domain_use"
#define CHART_DOMAINS "domains"
#define CHART_SPAN "span"
#define DOMAINS_TIME "domains"

enum { MOST_CHARTED_DOMAINS = 32, DOMAIN_POINTS = 80 };
enum span_figure { SPAN_JOB_SHARE, SPAN_WORK_SHARE, SPAN_LOST_HOURS, SPAN_FIGURES };

/* Adds nothing unless the run recorded its attempts on a topology. The charted domains are those of the lowest level
 * that has few enough, or else the first of the highest level. */
void chart_topology(struct named_arrays *charts, const struct finished_run *run);

#endif
