// Package imports holds the test that imports run one way, by the role of each package.
package imports
