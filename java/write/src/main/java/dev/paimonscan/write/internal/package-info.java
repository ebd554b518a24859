/** What this project's engine adapters share. It is no API, and may change in any release. */
package dev.paimonscan.write.internal;
