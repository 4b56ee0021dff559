package adopt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const vendor = "vendor"

// checkVendor refuses a vendor folder that go mod vendor would not make again, since it will be made again.
func (m *module) checkVendor(ctx context.Context, asFound sketch) (isVendored bool, err error) {
	if _, err := os.Stat(filepath.Join(m.path(vendor), "modules.txt")); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	fresh := filepath.Join(asFound.dir, vendor)
	if _, err := asFound.Output(ctx, "mod", "vendor", "-o", fresh); err != nil {
		return true, err
	}
	want, errFresh := digestFolder(fresh)
	got, err := digestFolder(m.path(vendor))
	if err = errors.Join(errFresh, err); err == nil && got != want {
		err = fmt.Errorf("%s has changes that would be lost: keep them elsewhere, and run go mod vendor", m.path(vendor))
	}
	return true, err
}

func (m *module) stageVendor(ctx context.Context, wanted requirements) error {
	s, err := m.sketch(ctx, wanted, noEdit)
	if err == nil {
		_, err = s.Output(ctx, "mod", "vendor", "-o", m.staged(vendor))
	}
	return err
}
