/**
 * The checks of {@code packaging/verify}, which looks at built artifacts and never at the source
 * that they came from. {@code Verifier} lists the checks, and {@code Dist} finds the artifacts.
 *
 * <p>No check may pass for want of something to look at: a missing file, an empty list and a tool
 * that fails are faults too.
 */
package dev.paimonscan.verifier;
