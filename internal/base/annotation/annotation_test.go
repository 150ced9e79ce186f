package annotation

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPropertiesEscapeMoreThanMessages(t *testing.T) {
	const text = "a:b,%0A\r\n"
	assert.Equal(t, "::error title=a%3Ab%2C%250A%0D%0A::a:b,%250A%0D%0A\n", Command(Error, text, Title(text)))
}

func TestWhatIsNotKnownIsLeftOut(t *testing.T) {
	assert.Equal(t, "::notice::text\n", Command(Notice, "text", Title(""), File(""), Line(0), EndLine(-1)))
	assert.Equal(t, "::warning file=a.c,line=1,endLine=2,col=3,endColumn=4::text\n",
		Command(Warning, "text", Title(""), File("a.c"), Line(1), EndLine(2), Column(3), EndColumn(4)))
}
