/**
 * The Flink catalog {@code 'type'='paimon-scan'}: Paimon's, with native reads, bucket counts per
 * partition and exact merges. Start at {@link dev.paimonscan.flink.FlinkCatalogFactory}. The
 * folders {@code src/paimon-*} hold what differs between the lines of Paimon's connector.
 */
package dev.paimonscan.flink;
